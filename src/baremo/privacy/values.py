"""When two writings are one value: `12.345.678-5` and `123456785`, `Pérez` and `PEREZ`."""

import re
from typing import NamedTuple

from baremo.domain.personal import Kind
from baremo.privacy.decoding import Reading
from baremo.privacy.detectors.address_parts import read_address
from baremo.privacy.detectors.births import day_month_year
from baremo.privacy.detectors.checksums import rut_digit
from baremo.privacy.detectors.digit_runs import as_whole_number
from baremo.privacy.detectors.emails import as_address

WORD = re.compile(r"[^\W_]+")
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")
# Two finds that overlap are masked as one, and then its digits do not say all.
_OTHER_WORDS = re.compile(r"(?<![a-z])(?!guion|raya|con|digito|verificador)[a-z]{3}")
_BUILT_IN = frozenset(Kind)
# Every writing of a phone ends in these digits, whatever country, area and mobile prefixes it has.
_LAST_DIGITS = 7
_LONGEST_LOCAL_NUMBER = 8
_SHORTEST_WITH_COUNTRY = 11


class Value(NamedTuple):
    """`parts` are a name's words, or an address's street, number and flat. Other kinds have one.

    `detail` is what a writing may leave out: a phone's prefixes, or the kind of a street.
    """

    kind: str
    parts: tuple[str, ...]
    detail: str = ""

    def agrees_with(self, other: "Value") -> bool:
        """Whether the details say the same, as far as both go."""
        short, full = sorted((self.detail, other.detail), key=len)
        if self.kind != Kind.PHONE or short == full:
            return short in ("", full)
        prefixed = len(short) <= _LONGEST_LOCAL_NUMBER or len(full) >= _SHORTEST_WITH_COUNTRY
        return prefixed and full.endswith(short)


def words(text: str) -> list[str]:
    return WORD.findall(Reading(text).folded)


def read_value(kind: str, written: str) -> Value:
    if kind == Kind.SECRET:
        return Value(kind, (written,))
    folded = as_whole_number(Reading(written).folded)
    match kind:
        case Kind.PHONE | Kind.RUT if _OTHER_WORDS.search(folded):
            return Value(kind, ("".join(WORD.findall(folded)),))
        case Kind.NAME:
            return Value(kind, tuple(WORD.findall(folded)) or (folded,))
        case Kind.ADDRESS:
            return Value(kind, *read_address(folded))
        case Kind.PHONE if digits := re.sub(r"\(0\)|\D", "", folded).lstrip("0"):
            return Value(kind, (digits[-_LAST_DIGITS:],), digits)
        case _:
            return Value(kind, (_whole(kind, folded) or folded,))


def value_of(kind: str, written: str) -> str:
    """What to look a value up by. Of an address it is the street and the number."""
    value = read_value(kind, written)
    if kind == Kind.PHONE and value.detail:
        return value.detail[-9:]
    return " ".join(value.parts[:2] if kind == Kind.ADDRESS else value.parts)


def _whole(kind: str, folded: str) -> str:
    match kind:
        case Kind.EMAIL:
            return as_address(folded)
        case Kind.RUT:
            return _with_check_digit(folded)
        case Kind.BIRTH_DATE:
            return day_month_year(folded)
        case Kind.COORDINATE:
            return folded.replace(",", ".").replace(" ", "").rstrip("0")
        case Kind.IP | Kind.HANDLE:
            return folded.lstrip("@")
        case _ if kind in _BUILT_IN:
            return "".join(WORD.findall(folded))
        case _:  # in a user's own kind, A-12-3 may not be A-1-23
            return " ".join(_LETTERS_OR_DIGITS.findall(folded))


def _with_check_digit(folded: str) -> str:
    """Eight bare digits from 30 million on are a shorter RUT that has its check digit already."""
    signs = re.sub(r"[^\dk]", "", folded).lstrip("0")
    lacks_it = re.fullmatch(r"0*[12]?\d{7}|\d\d?([., ])\d{3}\1\d{3}", folded)
    return signs + rut_digit(signs) if lacks_it else signs
