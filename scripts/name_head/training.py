"""Fitting the head, with Adam and dropout.

The head is several networks side by side, whose votes are averaged. Each condenses a piece's
states, then mixes them with those of the pieces around it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from baremo.local_model.architecture import Floats, Integers
from baremo.privacy.names import lexicon
from baremo.privacy.names.by_model import NEIGHBOURS, neighbours
from baremo.privacy.names.word_features import COLUMNS

NETWORKS = 4
CONDENSED = 48
MIXED = 64
EPOCHS = 6
TEXTS_A_STEP = 64
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.1
STATE_DROPOUT = 0.4
PIECE_DROPOUT = 0.1
# The training text is drawn from the word lists, and real text is not.
NAMES_UNLISTED = 0.12
WORDS_UNLISTED = 0.05
# Beside hundreds of states, a few flags are learnt slowly unless they are louder.
SHAPE_GAIN = 3

Parameters = dict[str, Floats]


@dataclass(frozen=True)
class Pieces:
    """The pieces of many texts, laid end to end."""

    lengths: list[int]
    states: np.ndarray
    shapes: Floats
    is_name: Floats
    weights: Floats

    def rows_of_texts(self) -> list[Integers]:
        return np.split(np.arange(sum(self.lengths)), np.cumsum(self.lengths)[:-1])


def train(pieces: Pieces, texts: list[int], seed: int) -> Parameters:
    """A head fitted to the texts that have these numbers."""
    sample = pieces.states[:: len(pieces.states) // 20_000 + 1].astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    parameters = _fit(pieces, texts, mean, spread, np.random.default_rng(seed))
    parameters["condense"] /= spread[:, None]
    parameters["condense_bias"] -= mean @ parameters["condense"]
    by_neighbour = parameters["mix"].reshape(NETWORKS, len(NEIGHBOURS), -1, MIXED)
    by_neighbour[:, :, CONDENSED:] *= SHAPE_GAIN
    return parameters


def _fit(
    pieces: Pieces, chosen: list[int], mean: Floats, spread: Floats, chance: np.random.Generator
) -> Parameters:
    parameters = _initial(len(mean), pieces.shapes.shape[1], chance)
    adam = _Adam(parameters)
    lengths = np.array(pieces.lengths)
    rows_of = pieces.rows_of_texts()
    order = np.concatenate([chance.permutation(chosen) for _ in range(EPOCHS)])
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
        shapes = _with_gaps_in_the_lists(pieces.shapes[rows], pieces.is_name[rows] > 0, chance)
        gradients = _gradients(parameters, states, shapes * SHAPE_GAIN, around, pieces, rows)
        adam.step(gradients, LEARNING_RATE * min((number + 1) / 50, 1 - number / len(steps)))
    return parameters


def _with_gaps_in_the_lists(
    shapes: Floats, is_name: np.ndarray, chance: np.random.Generator
) -> Floats:
    dictionaries = [COLUMNS[lexicon.SPANISH], COLUMNS[lexicon.ENGLISH]]
    is_word = np.hstack([shapes[:, columns] for columns in dictionaries]).any(axis=1)
    luck = chance.random(len(shapes))
    unlisted = is_name & ~is_word & (luck < NAMES_UNLISTED)
    for kind in (lexicon.GIVEN_NAMES, lexicon.SURNAMES):
        shapes[unlisted, COLUMNS[kind]] = 0
    for columns in (*dictionaries, COLUMNS[lexicon.PLACES]):
        shapes[~is_name & (luck < WORDS_UNLISTED), columns] = 0
    return shapes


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
    parameters: Parameters,
    states: Floats,
    shapes: Floats,
    around: Integers,
    pieces: Pieces,
    rows: Integers,
) -> Parameters:
    """The gradients of each network's own loss, so that their mistakes are independent."""
    gradients = {name: np.zeros_like(values) for name, values in parameters.items()}
    condensed = np.maximum(states @ parameters["condense"] + parameters["condense_bias"], 0)
    by_condensed = np.zeros_like(condensed)
    for network in range(NETWORKS):
        own = slice(network * CONDENSED, (network + 1) * CONDENSED)
        mix, vote = parameters["mix"][network], parameters["vote"][network]
        seen = _side_by_side(np.hstack([condensed[:, own], shapes]), around)
        mixed = np.maximum(seen @ mix + parameters["mix_bias"][network], 0)
        chances = expit(mixed @ vote + parameters["vote_bias"][network])
        by_vote = (chances - pieces.is_name[rows]) * pieces.weights[rows] / len(rows)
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
