"""The small network that turns the model's states into each piece's chance of being a name."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from safetensors.numpy import load

from baremo.local_model.architecture import Floats, Integers

FILE = "head.safetensors"
NEIGHBOURS = (-2, -1, 0, 1, 2)


@dataclass(frozen=True)
class Head:
    """Several networks side by side, whose votes are averaged.

    Each condenses a piece's states, then mixes them with those of the pieces around it.
    """

    condense: Floats  # states × (networks · condensed)
    condense_bias: Floats
    mix: Floats  # networks × (neighbours · (condensed + shapes)) × mixed
    mix_bias: Floats
    vote: Floats  # networks × mixed
    vote_bias: Floats
    threshold: Floats

    def condensed(self, states: Floats) -> Floats:
        return np.maximum(states @ self.condense + self.condense_bias, 0)

    def chances(self, condensed: Floats, shapes: Floats, around: Integers) -> Floats:
        """For the pieces whose neighbours are the rows of `around`."""
        votes = np.zeros(len(around), np.float32)
        for network, own in enumerate(np.split(condensed, len(self.mix), axis=1)):
            seen = side_by_side(np.hstack([own, shapes]), around)
            mixed = np.maximum(seen @ self.mix[network] + self.mix_bias[network], 0)
            votes += mixed @ self.vote[network] + self.vote_bias[network]
        return sigmoid(votes / len(self.mix))


@cache
def shipped_head() -> Head:
    arrays = load(files("baremo.privacy.names").joinpath(FILE).read_bytes())
    return Head(**{name: array.astype(np.float32) for name, array in arrays.items()})


def neighbours(lengths: list[int]) -> Integers:
    """For each piece of texts laid end to end, the numbers of its neighbours; -1 past its text."""
    ends = np.repeat(np.cumsum(lengths, dtype=np.int64), lengths)[:, None]
    starts = ends - np.repeat(lengths, lengths)[:, None]
    around = np.arange(len(ends))[:, None] + NEIGHBOURS
    return np.where((starts <= around) & (around < ends), around, -1)


def side_by_side(rows: Floats, around: Integers) -> Floats:
    seen: Floats = rows[around] * (around >= 0)[:, :, None]
    return seen.reshape(len(around), len(NEIGHBOURS) * rows.shape[1])


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = (np.tanh(logits / 2) + 1) / 2
    return chances
