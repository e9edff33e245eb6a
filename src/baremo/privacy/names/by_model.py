"""Finds names with the local model and a small classifier on top of it, the head.

`python -m scripts.name_head` trains the head. It runs in onnxruntime and not in numpy, whose matrix
products leave threads spinning on every core.
"""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from baremo import __version__
from baremo.domain.fingerprints import fingerprint
from baremo.local_model.architecture import Integers
from baremo.local_model.files import REVISION
from baremo.local_model.runtime import open_session
from baremo.privacy.names.features import Batch, read
from baremo.privacy.names.pieces import Bounds, join, split

_CHARACTERS_AT_ONCE = 100_000

HEAD_FILE = "head.onnx"
NEIGHBOURS = (-2, -1, 0, 1, 2)


def find_names(texts: Sequence[str], folder: Path | None) -> list[list[Bounds]]:
    """The names in each text, in order. With no texts, this only loads the model."""
    return [names for group in _groups(texts) for names in _find_in_group(group, folder)]


def model_fingerprint() -> str:
    """Changes with whatever could change what is found in a text."""
    head = files("baremo.privacy.names").joinpath(HEAD_FILE).read_bytes()
    return fingerprint([__version__, REVISION, hashlib.sha256(head).hexdigest()])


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


def _find_in_group(texts: list[str], folder: Path | None) -> list[list[Bounds]]:
    pieces = [split(text) for text in texts]
    text_scores = [[0.0] * len(own) for own in pieces]
    for batch in read(pieces, folder):
        remaining = iter(_head_scores(batch))
        for text, seen, scored, tokens in batch.windows:
            own = list(islice(remaining, len(tokens)))
            text_scores[text][scored] = own[scored.start - seen.start : scored.stop - seen.start]
    return list(map(join, pieces, text_scores))


def _head_scores(batch: Batch) -> list[float]:
    """Each piece's probability of being a name, divided by the head's threshold."""
    inputs = {"states": batch.states, "shapes": batch.shapes, "around": neighbours(batch.lengths)}
    (output,) = _head_session().run(None, inputs)
    return list(output.tolist())


def neighbours(lengths: list[int]) -> Integers:
    """The indexes of each piece's neighbours in concatenated texts, or -1 outside its own text."""
    ends = np.repeat(np.cumsum(lengths, dtype=np.int64), lengths)[:, None]
    starts = ends - np.repeat(lengths, lengths)[:, None]
    around = np.arange(len(ends))[:, None] + NEIGHBOURS
    return np.where((starts <= around) & (around < ends), around, -1)


@cache
def _head_session() -> Any:
    return open_session(
        files("baremo.privacy.names").joinpath(HEAD_FILE).read_bytes(), one_thread=True
    )
