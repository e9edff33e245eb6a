"""Names as the local model and its trained head find them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from baremo.privacy.names.features import read
from baremo.privacy.names.head import scores
from baremo.privacy.names.joining import join
from baremo.privacy.names.pieces import split

_CHARACTERS_AT_ONCE = 100_000


def find_names(texts: Sequence[str], folder: Path | None) -> list[list[tuple[int, int]]]:
    """Each text's names as (start, end), in order. With no texts, this only loads the model."""
    return [names for group in _groups(texts) for names in _find_in_group(group, folder)]


def _groups(texts: Sequence[str]) -> Iterator[list[str]]:
    group: list[str] = []
    characters = 0
    for text in texts:
        if characters >= _CHARACTERS_AT_ONCE:
            yield group
            group, characters = [], 0
        group.append(text)
        characters += len(text)
    yield group


def _find_in_group(texts: list[str], folder: Path | None) -> list[list[tuple[int, int]]]:
    pieces = [split(text) for text in texts]
    text_scores = [[0.0] * len(own) for own in pieces]
    for batch in read(pieces, folder):
        remaining = iter(scores(batch))
        for text, seen, scored, tokens in batch.windows:
            own = list(islice(remaining, len(tokens)))
            text_scores[text][scored] = own[scored.start - seen.start : scored.stop - seen.start]
    return list(map(join, pieces, text_scores))
