"""Fitting the head, with Adam and dropout.

The head is several networks side by side, whose votes are averaged. Each condenses a piece's
states, then mixes them with those of the pieces around it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from baremo.local_model.architecture import Floats, Integers
from baremo.privacy.names.head import NEIGHBOURS, neighbours

NETWORKS = 3
CONDENSED = 48
MIXED = 64
EPOCHS = 4
TEXTS_A_STEP = 32
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.1
STATE_DROPOUT = 0.3
PIECE_DROPOUT = 0.1

Parameters = dict[str, Floats]


@dataclass(frozen=True)
class Pieces:
    """The pieces of many texts, laid end to end."""

    lengths: list[int]
    states: np.ndarray
    shapes: Floats
    is_name: Floats
    scored: Floats

    def of_texts(self, start: int, stop: int | None) -> "Pieces":
        rows = slice(sum(self.lengths[:start]), sum(self.lengths[:stop]))
        arrays = (self.states, self.shapes, self.is_name, self.scored)
        return Pieces(self.lengths[start:stop], *(array[rows] for array in arrays))


def train(pieces: Pieces, seed: int) -> Parameters:
    sample = pieces.states[:: len(pieces.states) // 20_000 + 1].astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    parameters = _fit(pieces, mean, spread, np.random.default_rng(seed))
    parameters["condense"] /= spread[:, None]
    parameters["condense_bias"] -= mean @ parameters["condense"]
    return parameters


def _fit(pieces: Pieces, mean: Floats, spread: Floats, chance: np.random.Generator) -> Parameters:
    parameters = _initial(len(mean), pieces.shapes.shape[1], chance)
    adam = _Adam(parameters)
    lengths = np.array(pieces.lengths)
    rows_of = np.split(np.arange(lengths.sum()), np.cumsum(lengths)[:-1])
    order = np.concatenate([chance.permutation(len(lengths)) for _ in range(EPOCHS)])
    steps = np.array_split(order, len(order) // TEXTS_A_STEP)
    # Drawing fresh noise for every step would take longer than the step.
    kept = (chance.random((4096, len(mean))) >= STATE_DROPOUT) / (1 - STATE_DROPOUT) / spread
    kept = kept.astype(np.float32)
    for number, texts in enumerate(steps):
        rows = np.concatenate([rows_of[text] for text in texts])
        states = pieces.states[rows] - mean
        states *= kept[chance.integers(len(kept), size=len(rows))]
        around = neighbours(lengths[texts].tolist())
        # The words around a name are easily learnt by heart, since templates repeat them.
        around[(chance.random(around.shape) < PIECE_DROPOUT)] = -1
        gradients = _gradients(parameters, states, around, pieces, rows)
        adam.step(gradients, LEARNING_RATE * min((number + 1) / 50, 1 - number / len(steps)))
    return parameters


def _initial(states: int, shapes: int, chance: np.random.Generator) -> Parameters:
    def drawn(inputs: int, *shape: int) -> Floats:
        return chance.normal(0, inputs**-0.5, shape).astype(np.float32)

    seen = len(NEIGHBOURS) * (CONDENSED + shapes)
    return {
        "condense": drawn(states * 4, states, NETWORKS * CONDENSED),
        "condense_bias": np.zeros(NETWORKS * CONDENSED, np.float32),
        "mix": drawn(seen, NETWORKS, seen, MIXED),
        "mix_bias": np.zeros((NETWORKS, MIXED), np.float32),
        "vote": drawn(MIXED, NETWORKS, MIXED),
        "vote_bias": np.zeros(NETWORKS, np.float32),
    }


def _gradients(
    parameters: Parameters, states: Floats, around: Integers, pieces: Pieces, rows: Integers
) -> Parameters:
    """Of each network's own cross-entropy, so that the networks err in different places."""
    gradients = {name: np.zeros_like(values) for name, values in parameters.items()}
    condensed = np.maximum(states @ parameters["condense"] + parameters["condense_bias"], 0)
    by_condensed = np.zeros_like(condensed)
    for network in range(NETWORKS):
        own = slice(network * CONDENSED, (network + 1) * CONDENSED)
        mix, vote = parameters["mix"][network], parameters["vote"][network]
        seen = _side_by_side(np.hstack([condensed[:, own], pieces.shapes[rows]]), around)
        mixed = np.maximum(seen @ mix + parameters["mix_bias"][network], 0)
        chances = expit(mixed @ vote + parameters["vote_bias"][network])
        by_vote = (chances - pieces.is_name[rows]) * pieces.scored[rows] / len(rows)
        by_mixed = np.outer(by_vote, vote) * (mixed > 0)
        gradients["vote"][network] = by_vote @ mixed
        gradients["vote_bias"][network] = by_vote.sum()
        gradients["mix"][network] = seen.T @ by_mixed
        gradients["mix_bias"][network] = by_mixed.sum(axis=0)
        by_seen = (by_mixed @ mix.T).reshape(*around.shape, -1)[:, :, :CONDENSED]
        for side, numbers in enumerate(around.T):
            by_condensed[numbers[numbers >= 0], own] += by_seen[numbers >= 0, side]
    by_condensed *= condensed > 0
    gradients["condense"] = states.T @ by_condensed
    gradients["condense_bias"] = by_condensed.sum(axis=0)
    return gradients


def _side_by_side(rows: Floats, around: Integers) -> Floats:
    seen: Floats = rows[around] * (around >= 0)[:, :, None]
    return seen.reshape(len(around), -1)


class _Adam:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._means = {name: np.zeros_like(values) for name, values in parameters.items()}
        self._squares = {name: np.zeros_like(values) for name, values in parameters.items()}

    def step(self, gradients: Parameters, rate: float) -> None:
        for name, gradient in gradients.items():
            mean, square = self._means[name], self._squares[name]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            self._parameters[name] *= 1 - rate * WEIGHT_DECAY
            self._parameters[name] -= rate * mean / (np.sqrt(square) + 1e-8)
