"""Builds the head's input for each piece: the model's states, its spelling and its word lists."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from baremo.domain.text import printable
from baremo.local_model.architecture import END_TOKEN, START_TOKEN, STATES_FILE, Floats
from baremo.local_model.runtime import network, tokenizer
from baremo.privacy.names.pieces import Piece
from baremo.privacy.names.word_features import WORD_FEATURES, word_features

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


SHAPES = WORD_FEATURES + len(_Shape._fields)


class Window(NamedTuple):
    """A part of one text that the model reads at once."""

    text: int
    seen: slice  # of the text's pieces
    scored: slice  # those that are not there only as context
    tokens: list[tuple[int, ...]]  # of each piece


class Batch(NamedTuple):
    """The inputs for the pieces of several windows, concatenated."""

    windows: list[Window]
    lengths: list[int]
    states: Floats
    shapes: Floats


def read(texts: Sequence[Sequence[Piece]], folder: Path | None) -> Iterator[Batch]:
    """Run the model over the texts, and yield the inputs of the head in batches."""
    model = network(STATES_FILE, folder)
    tokenizer(folder)
    shapes = [shapes_of(pieces, folder) for pieces in texts]
    windows = [
        window
        for number, pieces in enumerate(texts)
        if any(piece.is_word for piece in pieces)
        for window in _windows(number, [_tokens(piece, folder) for piece in pieces])
    ]
    tokens = [[START_TOKEN, *chain(*window.tokens), END_TOKEN] for window in windows]
    for indexes, states in model.run(tokens):
        batch = [windows[place] for place in indexes]
        yield Batch(
            batch,
            [len(window.tokens) for window in batch],
            np.concatenate(list(map(_means, states, batch))),
            np.concatenate([shapes[w.text][w.seen] for w in batch]),
        )


def shapes_of(pieces: Sequence[Piece], folder: Path | None) -> Floats:
    """The features of each piece that do not come from the model."""
    written = np.array(list(_shapes(pieces)), np.float32).reshape(-1, len(_Shape._fields))
    return np.hstack([word_features(pieces, folder), written])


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


def _means(token_states: Floats, window: Window) -> Floats:
    """The mean state of each piece's tokens."""
    bounds = list(accumulate(map(len, window.tokens), initial=1))
    means = token_states[bounds[:-1]]
    for mean, (start, end) in zip(means, pairwise(bounds), strict=True):
        if end - start > 1:
            token_states[start:end].sum(axis=0, out=mean)
            mean /= end - start
    return means


def _windows(text: int, tokens: list[tuple[int, ...]]) -> Iterator[Window]:
    """Split a text so that each piece is scored in one window, with context on either side."""
    start = 0
    while start < len(tokens):
        end, size = start, 0
        while end < len(tokens) and size < _WINDOW_TOKENS:
            size += len(tokens[end])
            end += 1
        if len(tokens) - end <= _CONTEXT_PIECES:
            end = len(tokens)
        seen = slice(max(start - _CONTEXT_PIECES, 0), end + _CONTEXT_PIECES)
        yield Window(text, seen, slice(start, end), tokens[seen])
        start = end


def _tokens(piece: Piece, folder: Path | None) -> tuple[int, ...]:
    return _token_ids(piece.text[:40], piece.is_word, bool(piece.gap), folder)


@lru_cache(maxsize=50_000)
def _token_ids(text: str, is_word: bool, spaced: bool, folder: Path | None) -> tuple[int, ...]:
    text = unicodedata.normalize("NFKC", printable(text))
    # The model has seen few words in capitals, and spells them out almost letter by letter.
    if is_word and len(text) > 1 and text.isupper():
        text = text.lower()
    tokens = tokenizer(folder).model.tokenize("▁" * spaced + text)
    return tuple(token.id for token in tokens[: _WORD_TOKENS if is_word else _OTHER_TOKENS])
