import re
from collections.abc import Sequence

from baremo.domain.personal import Kind, Span
from baremo.privacy.decoding import Reading
from baremo.privacy.detectors.emails import find_emails
from baremo.privacy.detectors.sight import Sight
from baremo.privacy.values import WORD, value_of

_NUMBER = re.compile(r"\d(?:[ .,()/_-]{0,3}\d)*+(?:[ -]{0,3}k\b)?")
_NUMBERS = (Kind.RUT, Kind.PHONE, Kind.CARD, Kind.ACCOUNT, Kind.ID)
_SHORTEST_NUMBER = 7


class Holdings:
    """Which values some texts hold, in any writing, and whether or not a cue gives them away."""

    def __init__(self, texts: Sequence[str]) -> None:
        reading = Reading("\n".join(texts))
        folded = reading.folded
        self._words = f" {' '.join(WORD.findall(folded))} "
        self._numbers = ["".join(WORD.findall(number)) for number in _NUMBER.findall(folded)]
        emails = find_emails(Sight(reading.text, folded))
        self._emails = {value_of(kind, folded[start:end]) for start, end, kind in emails}

    def has(self, kind: str, written: str) -> bool:
        value = value_of(kind, written)
        if kind == Kind.EMAIL:
            return value in self._emails
        if kind in (Kind.NAME, Kind.ADDRESS):
            return all(f" {word} " in self._words for word in value.split())
        if kind in _NUMBERS and len(value) >= _SHORTEST_NUMBER:
            if any(value in number for number in self._numbers):
                return True
            if kind == Kind.RUT and value[:-1] in self._numbers:  # given without its check digit
                return True
        letters = "".join(WORD.findall(Reading(written).folded))
        spaced = " ?".join(map(re.escape, letters[:200]))
        return bool(re.search(f" {spaced}{' ' if len(letters) <= 200 else ''}", self._words))

    def absent(self, texts: Sequence[str], found: Sequence[Sequence[Span]]) -> list[list[Span]]:
        """Of what was found in other texts, the values that these do not hold."""
        return [
            [span for span in spans if not self.has(span.kind, text[span.start : span.end])]
            for text, spans in zip(texts, found, strict=True)
        ]
