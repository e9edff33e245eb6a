"""Statistical power: what a set and its repeats can detect."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import TYPE_CHECKING

from baremo.domain.comparisons import FALSE_ALARMS

if TYPE_CHECKING:  # it loads NumPy
    from baremo.statistics.permutation import Pair

_DETECTION = 0.8


def detectable_drop(
    pairs: Sequence[Pair], step: float, false_alarms: float = FALSE_ALARMS
) -> float:
    """The drop in the mean that is detected 80% of the time, if random answers lose `step`.

    Those losses add noise of their own, so even a target that never varies has a limit.
    """
    noise = math.fsum(map(_variance_of_difference, pairs)) / len(pairs) ** 2
    one_fall = step / sum(len(after) for _, after in pairs)
    standard_errors = NormalDist().inv_cdf(1 - false_alarms) + NormalDist().inv_cdf(_DETECTION)
    half = standard_errors**2 * one_fall / 2
    return half + math.sqrt(half**2 + standard_errors**2 * noise)


def chance_to_catch(failure_rate: float, repeats: int) -> float:
    """The chance that at least one of the repeats shows a failure of this rate."""
    return 1 - (1 - failure_rate) ** repeats


def _variance_of_difference(pair: Pair) -> float:
    before, after = pair
    freedom = len(before) + len(after) - 2
    if not freedom:
        return (after[0] - before[0]) ** 2
    return (
        (_sum_of_squares(before) + _sum_of_squares(after))
        / freedom
        * (1 / len(before) + 1 / len(after))
    )


def _sum_of_squares(scores: Sequence[float]) -> float:
    mean = sum(scores) / len(scores)
    return sum((score - mean) ** 2 for score in scores)
