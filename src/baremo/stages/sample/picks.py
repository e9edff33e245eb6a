"""Picks questions greedily: the first half to cover the most traffic, the rest for variety."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from baremo.domain.candidates import Votes
from baremo.stages.sample.noise import content_words, is_noise, unmasked_share
from baremo.stages.sample.similarity import (
    NEAR,
    DuplicateFinder,
    Matrix,
    Wording,
    similarities_in_context,
)

_OWN_TRAFFIC_POWER = 0.3
_DISTANCE_POWER = 4
_JITTER = 0.05


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    traffic: float
    votes: Votes = field(default_factory=Votes)
    # For a follow-up, the questions that it follows.
    context: str = ""

    @property
    def wording(self) -> Wording:
        return Wording(self.text, self.context)


@dataclass(frozen=True, slots=True)
class Pick:
    """`traffic` is the question's own, plus that of the similar ones that it represents best."""

    index: int
    traffic: float
    share: float


def pick(
    questions: Sequence[Question],
    n: int,
    *,
    covered: Sequence[Wording] = (),
    rejected: Sequence[Wording] = (),
    spoiled: Sequence[str] = (),
    seed: int = 0,
) -> list[Pick]:
    """At most `n`, none a near-duplicate of another, or of a `covered` or `rejected` text.

    A text that masking `spoiled` excludes only its exact wording, so that it can be picked mended.
    """
    real = [index for index, question in enumerate(questions) if not is_noise(question.text)]
    if not real:
        return []
    texts = [questions[index].text for index in real]
    traffic = np.array([questions[index].traffic for index in real], np.float32)
    wordings = [questions[index].wording for index in real]
    pairwise, with_covered = similarities_in_context(wordings, covered)
    nearest = with_covered.max(axis=1, initial=0)

    # A question's gain is multiplied by its preference, which is 0 once it may not be picked.
    preference = np.random.default_rng(abs(seed)).uniform(1, 1 + _JITTER, len(real))
    preference *= [unmasked_share(text) for text in texts]
    preference *= [1 + _dislike_share(questions[index].votes) for index in real]
    known = set(map(content_words, spoiled))
    preference[[content_words(text) in known for text in texts]] = 0
    everything = [*wordings, *covered, *rejected]
    duplicates = DuplicateFinder(everything)
    for alike in duplicates.duplicates_of(range(len(texts), len(everything))):
        preference[alike[alike < len(texts)]] = 0

    chosen = _greedy(n, pairwise, nearest, traffic, preference, duplicates)
    represented = _traffic_of(chosen, pairwise, nearest, traffic)
    return [
        Pick(real[index], amount, min(amount / float(traffic.sum()), 1))
        for index, amount in zip(chosen, represented, strict=True)
    ]


def _dislike_share(votes: Votes) -> float:
    return votes.disliked / (votes.liked + votes.disliked) if votes else 0


def _greedy(
    n: int,
    pairwise: Matrix,
    nearest: Matrix,
    traffic: Matrix,
    preference: NDArray[np.float64],
    duplicates: DuplicateFinder,
) -> list[int]:
    cover = _cover(pairwise)
    chosen: list[int] = []
    while len(chosen) < n and preference.any():
        still_to_cover = np.maximum(cover - _cover(nearest), 0)
        if len(chosen) < n / 2:
            gain = still_to_cover @ traffic * traffic**_OWN_TRAFFIC_POWER
        else:
            gain = still_to_cover.sum(axis=1) * (1 - nearest) ** _DISTANCE_POWER
        # Where all is covered already, the question that is farthest from a case comes next.
        best = int(((gain + 1e-6 * (2 - nearest)) * preference).argmax())
        chosen.append(best)
        nearest = np.maximum(nearest, pairwise[best])
        alike = next(duplicates.duplicates_of([best]))
        preference[[best, *alike[alike < len(preference)]]] = 0
    return chosen


def _cover(alike: Matrix) -> Matrix:
    """How much of a question a pick covers: all of a near one, and quickly less with distance."""
    ratio: Matrix = np.minimum(alike / np.float32(NEAR), 1)
    return ratio * ratio * ratio


def _traffic_of(
    chosen: list[int], pairwise: Matrix, nearest: Matrix, traffic: Matrix
) -> list[float]:
    if not chosen:
        return []
    owner, closeness = pairwise[chosen].argmax(axis=0), pairwise[chosen].max(axis=0)
    owned = (closeness >= NEAR) & (closeness > nearest)
    owner[chosen], owned[chosen] = range(len(chosen)), True
    return [float(total) for total in np.bincount(owner[owned], traffic[owned], len(chosen))]
