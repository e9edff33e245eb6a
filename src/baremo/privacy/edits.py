"""Edits a text, and maps spans of the edited text back to the original."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from baremo.domain.personal import Span

# The start and end of a part of the source, and its replacement.
Edit = tuple[int, int, str]


class EditedText:
    """`text` is the source with the edits applied. They must be in order and not overlap."""

    __slots__ = ("_edits", "_starts", "text")

    def __init__(self, source: str, edits: Sequence[Edit]) -> None:
        self._edits = edits
        self._starts: list[int] = []
        pieces = []
        done = growth = 0
        for start, end, replacement in edits:
            self._starts.append(start + growth)
            pieces += [source[done:start], replacement]
            growth += len(replacement) - (end - start)
            done = end
        self.text: str = "".join([*pieces, source[done:]]) if edits else source

    def in_source(self, span: Span) -> Span:
        return Span(self._start(span.start), self._end(span.end), span.kind)

    def _start(self, position: int) -> int:
        index = bisect_right(self._starts, position) - 1
        if index < 0:
            return position
        start, end, replacement = self._edits[index]
        beyond = position - self._starts[index] - len(replacement)
        return start if beyond < 0 else end + beyond

    def _end(self, position: int) -> int:
        index = bisect_left(self._starts, position) - 1
        if index < 0:
            return position
        _, end, replacement = self._edits[index]
        return end + max(0, position - self._starts[index] - len(replacement))


def merge_overlapping(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with overlapping ones merged under the kind of the first."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not joined or span.start >= joined[-1].end:
            joined.append(span)
        elif span.end > joined[-1].end:
            joined[-1] = joined[-1]._replace(end=span.end)
    return joined


def after_cue(spans: Iterable[Span], cue_length: int) -> list[Span]:
    """Turn spans of `cue + text` into spans of the text alone."""
    return [
        Span(max(0, start - cue_length), end - cue_length, kind)
        for start, end, kind in spans
        if end > cue_length
    ]
