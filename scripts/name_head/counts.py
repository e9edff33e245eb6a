import re
from dataclasses import dataclass

Spans = list[tuple[int, int]]

_WORD = re.compile(r"\[[A-Z_]+_\d+\]|(\w+)")


@dataclass
class MaskingCounts:
    """A name counts as masked only if all its letters are; another word, if any of them is."""

    names: int = 0
    missed: int = 0
    other_words: int = 0
    wrongly_masked: int = 0

    def add(self, text: str, names: Spans, unscored: Spans, found: Spans) -> None:
        masked, marked = _places(found), _places(names + unscored)
        for start, end in names:
            self.names += 1
            self.missed += any(text[at].isalnum() and at not in masked for at in range(start, end))
        for word in _WORD.finditer(text):
            if word[1] and marked.isdisjoint(range(*word.span())):
                self.other_words += 1
                self.wrongly_masked += not masked.isdisjoint(range(*word.span()))

    @property
    def recall(self) -> float:
        return 1 - self.missed / max(self.names, 1)

    @property
    def over_masking(self) -> float:
        return self.wrongly_masked / max(self.other_words, 1)


def _places(spans: Spans) -> set[int]:
    return {at for start, end in spans for at in range(start, end)}
