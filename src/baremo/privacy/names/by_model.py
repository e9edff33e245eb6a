"""Names as the local model and its trained head find them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from baremo.privacy.names.features import piece_states, shapes
from baremo.privacy.names.head import neighbours, shipped_head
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
    head = shipped_head()
    pieces = [split(text) for text in texts]
    lengths = [len(own) for own in pieces]
    condensed = np.empty((sum(lengths), len(head.condense_bias)), np.float32)
    for numbers, states in piece_states(pieces, folder):
        condensed[numbers] = head.condensed(states)
    chances = iter(head.chances(condensed, shapes(pieces), neighbours(lengths)).tolist())
    return [join(own, list(islice(chances, len(own))), float(head.threshold)) for own in pieces]
