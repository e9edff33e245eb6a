"""The shape of mDeBERTa-v3-base, and what the builder and the runtime must agree on."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

LAYERS = 12
WIDTH = 768
HEADS = 12
WINDOW = 512
START_TOKEN = 1
END_TOKEN = 2

# The layers, counted from 1, whose states the name detector reads.
STATE_LAYERS = (2, 5)

EMBEDDINGS_FILE = "embeddings.npy"
TOKENIZER_FILE = "tokenizer.json"
ENTAILMENT_FILE = "entailment.onnx"
STATES_FILE = "states.onnx"

_BUCKETS = 256


def distance_buckets(length: int) -> Integers:
    """For each pair of tokens, the row of the model's table of relative positions.

    Near tokens have a row for each distance; far ones share rows on a logarithmic scale.
    """
    near = _BUCKETS // 2
    distances = np.arange(1 - length, length)
    sizes = np.maximum(np.abs(distances), near)
    far = np.ceil(np.log(sizes / near) / np.log((WINDOW - 1) / near) * (near - 1)) + near
    buckets = np.where(np.abs(distances) <= near, distances, far * np.sign(distances))
    positions = np.arange(length)
    rows: Integers = buckets.astype(np.int64)[positions[:, None] - positions + length - 1]
    return rows + _BUCKETS
