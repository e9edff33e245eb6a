"""Small helpers for comparing text and showing it safely."""

import re
import unicodedata
from collections.abc import Sequence

_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """The text without what could steer a terminal, reorder a line or break XML."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, width: int) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def folded(text: str) -> str:
    """Lower case, without accents, with single spaces: `  Crítico ` is `critico`."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(text.casefold().split())


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def short_list(ids: Sequence[str], most: int = 5) -> str:
    """The first few ids in order, and how many more there are: `a, b (+3)`."""
    named = ", ".join(sorted(ids)[:most])
    return f"{named} (+{len(ids) - most})" if len(ids) > most else named


def named_cases(ids: Sequence[str]) -> str:
    unique = list(dict.fromkeys(ids))
    return f"{counted(len(unique), 'case')} ({short_list(unique)})"
