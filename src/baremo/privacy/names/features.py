"""What the head knows of each piece: the model's states for it, and how it is written."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from baremo.domain.text import printable
from baremo.local_model.architecture import END_TOKEN, START_TOKEN, STATES_FILE, Floats
from baremo.local_model.runtime import network, tokenizer
from baremo.privacy.names.pieces import Piece

# Attention costs the square of the length, and distant words say little about a name.
_WINDOW_TOKENS = 160
_CONTEXT_PIECES = 10
_WORD_TOKENS = 8
_OTHER_TOKENS = 2


class _Shape(NamedTuple):
    word: bool
    capitalized: bool
    in_capitals: bool
    single: bool
    attached: bool
    starts_line: bool
    text_in_one_case: bool


class _Window(NamedTuple):
    tokens: list[int]
    first_piece: int  # of those that this window scores, counted through all the texts
    bounds: list[int]  # where the tokens of each of them start, and where the last one's end


def piece_states(
    texts: Sequence[Sequence[Piece]], folder: Path | None
) -> Iterator[tuple[list[int], Floats]]:
    """Batch by batch: pieces, by their number through all the texts, and their mean states."""
    model = network(STATES_FILE, folder)
    tokenizer(folder)
    windows = [
        window
        for pieces, offset in zip(texts, accumulate(map(len, texts), initial=0), strict=False)
        for window in _windows([_tokens(piece, folder) for piece in pieces], offset)
    ]
    for places, states in model.run([window.tokens for window in windows]):
        batch = [windows[place] for place in places]
        numbers = [w.first_piece + step for w in batch for step in range(len(w.bounds) - 1)]
        means = [_means(rows, window.bounds) for rows, window in zip(states, batch, strict=True)]
        yield numbers, np.concatenate(means)


def shapes(texts: Sequence[Sequence[Piece]]) -> Floats:
    rows = [row for pieces in texts for row in _shapes(pieces)]
    return np.array(rows, np.float32).reshape(len(rows), len(_Shape._fields))


def _shapes(pieces: Sequence[Piece]) -> Iterator[_Shape]:
    words = [piece.text for piece in pieces if piece.is_word]
    all_lower, all_upper = all(map(str.islower, words)), all(map(str.isupper, words))
    for piece in pieces:
        case_tells = piece.is_word and not all_upper
        yield _Shape(
            word=piece.is_word,
            capitalized=case_tells and piece.text[0].isupper(),
            in_capitals=case_tells and piece.text.isupper(),
            single=len(piece.text) == 1,
            attached=not piece.gap,
            starts_line="\n" in piece.gap,
            text_in_one_case=all_lower or all_upper,
        )


def _means(states: Floats, bounds: list[int]) -> Floats:
    means = states[bounds[:-1]]
    for mean, start, end in zip(means, bounds, bounds[1:], strict=False):
        if end - start > 1:
            states[start:end].sum(axis=0, out=mean)
            mean /= end - start
    return means


def _windows(tokens: list[tuple[int, ...]], offset: int) -> Iterator[_Window]:
    """Each piece is scored in one window, which also holds some pieces on either side."""
    start = 0
    while start < len(tokens):
        end, size = start, 0
        while end < len(tokens) and size < _WINDOW_TOKENS:
            size += len(tokens[end])
            end += 1
        if len(tokens) - end <= _CONTEXT_PIECES:
            end = len(tokens)
        before = [START_TOKEN, *chain(*tokens[max(start - _CONTEXT_PIECES, 0) : start])]
        yield _Window(
            [*before, *chain(*tokens[start : end + _CONTEXT_PIECES]), END_TOKEN],
            offset + start,
            list(accumulate(map(len, tokens[start:end]), initial=len(before))),
        )
        start = end


def _tokens(piece: Piece, folder: Path | None) -> tuple[int, ...]:
    return _spelled(piece.text[:40], piece.is_word, bool(piece.gap), folder)


@lru_cache(maxsize=50_000)
def _spelled(text: str, is_word: bool, spaced: bool, folder: Path | None) -> tuple[int, ...]:
    text = unicodedata.normalize("NFKC", printable(text))
    # The model has seen few words in capitals, and spells them out almost letter by letter.
    if is_word and len(text) > 1 and text.isupper():
        text = text.lower()
    tokens = tokenizer(folder).model.tokenize("▁" * spaced + text)
    return tuple(token.id for token in tokens[: _WORD_TOKENS if is_word else _OTHER_TOKENS])
