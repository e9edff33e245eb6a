"""Normalizes personal values, so that `12.345.678-5` and `123456785` compare as equal."""

import re
from typing import NamedTuple

from baremo.domain.personal import Kind
from baremo.privacy.decoding import DecodedText
from baremo.privacy.detectors.address_parts import read_address
from baremo.privacy.detectors.births import day_month_year
from baremo.privacy.detectors.checksums import rut_digit
from baremo.privacy.detectors.digit_runs import as_whole_number
from baremo.privacy.detectors.emails import as_address

WORD = re.compile(r"[^\W_]+")
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")
# Overlapping spans are masked as one, so a span may hold words besides its digits.
_OTHER_WORDS = re.compile(r"(?<![a-z])(?!guion|raya|con|digito|verificador)[a-z]{3}")
_BUILT_IN = frozenset(Kind)
# Every spelling of a phone ends in the same seven digits, whatever its prefixes.
_LAST_DIGITS = 7
_LONGEST_LOCAL_NUMBER = 8
_SHORTEST_WITH_COUNTRY = 11


class Value(NamedTuple):
    """A normalized value.

    `parts` are the words of a name, or the street, number and flat of an address. Other kinds have
    one part. `detail` is what a writer may leave out, such as a phone's prefixes or the word for
    the kind of street.
    """

    kind: str
    parts: tuple[str, ...]
    detail: str = ""

    def agrees_with(self, other: "Value") -> bool:
        """Whether the two details are compatible: equal, or one a shorter form of the other."""
        short, full = sorted((self.detail, other.detail), key=len)
        if self.kind != Kind.PHONE or short == full:
            return short in ("", full)
        prefixed = len(short) <= _LONGEST_LOCAL_NUMBER or len(full) >= _SHORTEST_WITH_COUNTRY
        return prefixed and full.endswith(short)


def words(text: str) -> list[str]:
    return WORD.findall(DecodedText(text).folded)


def read_value(kind: str, written: str) -> Value:
    if kind == Kind.SECRET:
        return Value(kind, (written,))
    folded = as_whole_number(DecodedText(written).folded)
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
            return Value(kind, (_normalized(kind, folded) or folded,))


def value_of(kind: str, written: str) -> str:
    """A single text by which to look a value up. For an address, it is the street and number."""
    value = read_value(kind, written)
    if kind == Kind.PHONE and value.detail:
        return value.detail[-9:]
    return " ".join(value.parts[:2] if kind == Kind.ADDRESS else value.parts)


def _normalized(kind: str, folded: str) -> str:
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
    """A RUT with its check digit, which is added if it was left out.

    Eight bare digits from 30 million up are a seven-digit RUT that already has it.
    """
    characters = re.sub(r"[^\dk]", "", folded).lstrip("0")
    lacks_it = re.fullmatch(r"0*[12]?\d{7}|\d\d?([., ])\d{3}\1\d{3}", folded)
    return characters + rut_digit(characters) if lacks_it else characters
