"""Tells whether a value appears in some texts, such as an identifier in the input of a case."""

import re
from collections.abc import Sequence
from functools import cached_property

from baremo.domain.personal import Kind, Span
from baremo.privacy.decoding import DecodedText
from baremo.privacy.detectors.address_parts import address_words
from baremo.privacy.detectors.address_words import DWELLINGS
from baremo.privacy.detectors.births import DATE, day_month_year
from baremo.privacy.detectors.emails import find_emails
from baremo.privacy.detectors.text_features import TextFeatures
from baremo.privacy.values import WORD, read_value, value_of

_NUMBER = re.compile(r"\d(?:(?!, \d{4})[ .,()/_-]{0,3}\d)*+(?:[ -]{0,3}k\b)?")
_NUMBERS = (Kind.RUT, Kind.PHONE, Kind.CARD, Kind.ACCOUNT, Kind.ID)
_SHORTEST_NUMBER = 7
_WORDS_AFTER = 8


class KnownValues:
    """The values in some texts, in any spelling and with or without a cue."""

    def __init__(self, texts: Sequence[str]) -> None:
        decoded = DecodedText("\n".join(texts))
        self._folded = folded = decoded.folded
        self._words = f" {' '.join(WORD.findall(folded))} "
        self._numbers = ["".join(WORD.findall(number)) for number in _NUMBER.findall(folded)]
        emails = find_emails(TextFeatures(decoded.text, folded))
        self._emails = {value_of(kind, folded[start:end]) for start, end, kind in emails}

    def has(self, kind: str, written: str) -> bool:
        value = value_of(kind, written)
        if kind == Kind.EMAIL:
            return value in self._emails
        if kind == Kind.NAME:
            return all(f" {word} " in self._words for word in value.split())
        if kind == Kind.ADDRESS:
            return self._has_address(read_value(kind, written).parts)
        if kind == Kind.BIRTH_DATE and value in self._dates:
            return True
        if kind in _NUMBERS and len(value) >= _SHORTEST_NUMBER and self._has_number(kind, value):
            return True
        letters = "".join(WORD.findall(DecodedText(written).folded))
        spaced = " ?".join(map(re.escape, letters[:200]))
        return bool(re.search(f" {spaced}{' ' if len(letters) <= 200 else ''}", self._words))

    def _has_number(self, kind: str, value: str) -> bool:
        """A RUT may have been given without its check digit, and a phone without its prefix."""
        shorter = {Kind.RUT: [value[:-1]], Kind.PHONE: [value[-8:], value[-7:]]}.get(Kind(kind), [])
        return any(value in number or number.lstrip("0") in shorter for number in self._numbers)

    def _has_address(self, parts: tuple[str, ...]) -> bool:
        """Whether the address appears. A flat's number counts only near its street or label."""
        street, rest = (set(" ".join(some).split()) - DWELLINGS for some in (parts[:2], parts[2:]))
        words, leads = self._address_words, street | DWELLINGS
        starts = [at for at, word in enumerate(words) if word in leads] if rest else []
        near = {word for at in starts for word in words[at + 1 : at + _WORDS_AFTER]}
        return street.issubset(words) and rest <= near

    @cached_property
    def _address_words(self) -> list[str]:
        return address_words(self._folded)

    @cached_property
    def _dates(self) -> set[str]:
        return set(map(day_month_year, DATE.regex.findall(self._folded)))

    def absent(self, texts: Sequence[str], found: Sequence[Sequence[Span]]) -> list[list[Span]]:
        """Of the spans found in other texts, those whose values do not appear here."""
        return [
            [span for span in spans if not self.has(span.kind, text[span.start : span.end])]
            for text, spans in zip(texts, found, strict=True)
        ]
