"""The small network that scores each piece from its states and those of its neighbours.

`python -m scripts.name_head` trains it. It runs in onnxruntime rather than numpy, whose matrix
products leave threads spinning on every core.
"""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from baremo.local_model.architecture import Integers
from baremo.local_model.session import open_session
from baremo.privacy.names.features import Batch

FILE = "head.onnx"
NEIGHBOURS = (-2, -1, 0, 1, 2)


def scores(batch: Batch) -> list[float]:
    """Each piece's chance of being a name, as a multiple of the head's threshold."""
    inputs = {"states": batch.states, "shapes": batch.shapes, "around": neighbours(batch.lengths)}
    (output,) = _session().run(None, inputs)
    return list(output.tolist())


def neighbours(lengths: list[int]) -> Integers:
    """For each piece of texts laid end to end, the numbers of its neighbours; -1 past its text."""
    ends = np.repeat(np.cumsum(lengths, dtype=np.int64), lengths)[:, None]
    starts = ends - np.repeat(lengths, lengths)[:, None]
    around = np.arange(len(ends))[:, None] + NEIGHBOURS
    return np.where((starts <= around) & (around < ends), around, -1)


@cache
def _session() -> Any:
    return open_session(files("baremo.privacy.names").joinpath(FILE).read_bytes(), one_thread=True)
