"""The values in `[privacy] allow`, which are never masked."""

import re
from collections.abc import Iterator, Sequence

from baremo.domain.personal import Kind, Span
from baremo.privacy.decoding import DecodedText
from baremo.privacy.names.pieces import PARTICLES
from baremo.privacy.values import WORD, value_of

_LINKING_WORDS = PARTICLES | {"a", "al", "e", "el", "y", "and", "of", "the"}


class AllowList:
    """Recognizes an allowed value in any case, spacing or punctuation."""

    def __init__(self, entries: Sequence[str], *, inside_names: bool = True) -> None:
        self._entries = [DecodedText(entry.strip()).folded for entry in entries if entry.strip()]
        self._values: dict[str, set[str]] = {}
        self._phrases = _phrase_pattern(self._entries) if inside_names else None
        self._reach = 2 * max(map(len, self._entries), default=0)

    def has(self, decoded: DecodedText, span: Span) -> bool:
        if not self._entries:
            return False
        if span.kind not in self._values:
            self._values[span.kind] = {value_of(span.kind, entry) for entry in self._entries}
        if value_of(span.kind, decoded.text[span.start : span.end]) in self._values[span.kind]:
            return True
        return any(_is_inside(entry, decoded.folded, span) for entry in self._entries)

    def left_to_mask(self, decoded: DecodedText, span: Span) -> list[Span]:
        """Nothing if the span is allowed. Of a name, the parts that are not allowed words."""
        if self.has(decoded, span):
            return []
        if span.kind != Kind.NAME or self._phrases is None:
            return [span]
        folded = decoded.folded
        near = self._phrases.finditer(folded, span.start - self._reach, span.end + self._reach)
        over = (phrase.span() for phrase in near)
        cuts = [at for cut in over if cut[0] < span.end and span.start < cut[1] for at in cut]
        if not cuts:
            return [span]
        bounds = [span.start, *cuts, span.end]
        ranges = zip(bounds[::2], bounds[1::2], strict=True)
        return [
            name for start, end in ranges for name in _without_linking_words(folded, start, end)
        ]


def _phrase_pattern(entries: list[str]) -> re.Pattern[str] | None:
    phrases = {r"[ .'-]{1,3}".join(WORD.findall(entry)) for entry in entries} - {""}
    longest_first = "|".join(sorted(phrases, key=lambda phrase: (-len(phrase), phrase)))
    return re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])") if phrases else None


def _without_linking_words(folded: str, start: int, end: int) -> Iterator[Span]:
    if left := [
        word for word in WORD.finditer(folded, start, end) if word[0] not in _LINKING_WORDS
    ]:
        yield Span(left[0].start(), left[-1].end(), Kind.NAME)


def _is_inside(entry: str, folded: str, span: Span) -> bool:
    """Whether the span is part of an allowed text, such as a person's name in a firm's name."""
    return entry in folded[max(0, span.end - len(entry)) : span.start + len(entry)]
