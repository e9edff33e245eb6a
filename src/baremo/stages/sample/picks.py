"""Greedy cover of the traffic: half the picks for the most asked, half for what is still far."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from baremo.stages.sample.noise import gist, is_noise, legibility
from baremo.stages.sample.similarity import NEAR, Matrix, Wordings, likeness

_OWN_TRAFFIC_POWER = 0.3
_DISTANCE_POWER = 4
_DISLIKED_BONUS = 2
_JITTER = 0.05


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    traffic: float
    disliked: bool = False


@dataclass(frozen=True, slots=True)
class Pick:
    """`traffic` is its own, and that of the near questions to which no case or pick is nearer."""

    index: int
    traffic: float
    share: float


def pick(
    questions: Sequence[Question],
    n: int,
    *,
    covered: Sequence[str] = (),
    rejected: Sequence[str] = (),
    spoiled: Sequence[str] = (),
    seed: int = 0,
) -> list[Pick]:
    """At most `n`, none a near-duplicate of another, or of a `covered` or `rejected` text.

    A text that masking `spoiled` keeps out only its own words, not the question that it was.
    """
    real = [index for index, question in enumerate(questions) if not is_noise(question.text)]
    if not real:
        return []
    texts = [questions[index].text for index in real]
    traffic = np.array([questions[index].traffic for index in real], np.float32)
    among, with_covered = likeness(texts, covered)
    nearest = with_covered.max(axis=1, initial=0)

    appeal = np.random.default_rng(abs(seed)).uniform(1, 1 + _JITTER, len(real))
    appeal *= [legibility(text) for text in texts]
    appeal[[questions[index].disliked for index in real]] *= _DISLIKED_BONUS
    known = set(map(gist, spoiled))
    appeal[[gist(text) in known for text in texts]] = 0
    everything = [*texts, *covered, *rejected]
    wordings = Wordings(everything)
    for alike in wordings.duplicates_of(range(len(texts), len(everything))):
        appeal[alike[alike < len(texts)]] = 0

    chosen = _greedy(n, among, nearest, traffic, appeal, wordings)
    stood_for = _traffic_of(chosen, among, nearest, traffic)
    return [
        Pick(real[index], amount, min(amount / float(traffic.sum()), 1))
        for index, amount in zip(chosen, stood_for, strict=True)
    ]


def _greedy(
    n: int,
    among: Matrix,
    nearest: Matrix,
    traffic: Matrix,
    appeal: NDArray[np.float64],
    wordings: Wordings,
) -> list[int]:
    cover = _cover(among)
    chosen: list[int] = []
    while len(chosen) < n and appeal.any():
        still_to_cover = np.maximum(cover - _cover(nearest), 0)
        if len(chosen) < n / 2:
            gain = still_to_cover @ traffic * traffic**_OWN_TRAFFIC_POWER
        else:
            gain = still_to_cover.sum(axis=1) * (1 - nearest) ** _DISTANCE_POWER
        # Where all is covered already, the question that is farthest from a case comes next.
        best = int(((gain + 1e-6 * (2 - nearest)) * appeal).argmax())
        chosen.append(best)
        nearest = np.maximum(nearest, among[best])
        alike = next(wordings.duplicates_of([best]))
        appeal[[best, *alike[alike < len(appeal)]]] = 0
    return chosen


def _cover(alike: Matrix) -> Matrix:
    """A pick stands wholly for a near question, and soon for very little of one that is not."""
    ratio: Matrix = np.minimum(alike / np.float32(NEAR), 1)
    return ratio * ratio * ratio


def _traffic_of(chosen: list[int], among: Matrix, nearest: Matrix, traffic: Matrix) -> list[float]:
    if not chosen:
        return []
    owner, closeness = among[chosen].argmax(axis=0), among[chosen].max(axis=0)
    owned = (closeness >= NEAR) & (closeness > nearest)
    owner[chosen], owned[chosen] = range(len(chosen)), True
    return [float(total) for total in np.bincount(owner[owned], traffic[owned], len(chosen))]
