from collections.abc import Sequence

from baremo.domain.personal import Span
from baremo.privacy.decoding import Reading
from baremo.privacy.values import value_of


class AllowList:
    """Public values, which stay however they are written."""

    def __init__(self, entries: Sequence[str]) -> None:
        self._entries = [Reading(entry.strip()).folded for entry in entries if entry.strip()]
        self._values: dict[str, set[str]] = {}

    def has(self, reading: Reading, span: Span) -> bool:
        if not self._entries:
            return False
        if span.kind not in self._values:
            self._values[span.kind] = {value_of(span.kind, entry) for entry in self._entries}
        if value_of(span.kind, reading.text[span.start : span.end]) in self._values[span.kind]:
            return True
        return any(_lies_in(entry, reading.folded, span) for entry in self._entries)


def _lies_in(entry: str, folded: str, span: Span) -> bool:
    """A part of an allowed text: the name in a firm's, the phone in a link."""
    return entry in folded[max(0, span.end - len(entry)) : span.start + len(entry)]
