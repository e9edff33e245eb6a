"""Detects a slow fall over many runs, by the Mann-Kendall test."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist, linear_regression

# A short window finds a recent fall that a long calm would hide, and a long one finds a slow fall.
_WINDOWS = (10, 30, 100, 300)
_FEWEST = 6
_FALSE_ALARMS_EACH = 0.005


@dataclass(frozen=True, slots=True)
class Fall:
    """A fall of `size` in all, over the last `points` runs."""

    points: int
    size: float
    p_value: float


def recent_fall(series: Sequence[float]) -> Fall | None:
    """The clearest fall that reaches the end of the series, if any is beyond noise."""
    lengths = sorted({min(window, len(series)) for window in _WINDOWS})
    falls = [_fall(series[-length:]) for length in lengths if length >= _FEWEST]
    found = [fall for fall in falls if fall.p_value <= _FALSE_ALARMS_EACH and fall.size > 0]
    return min(found, key=lambda fall: fall.p_value, default=None)


def _fall(window: Sequence[float]) -> Fall:
    values = [round(value, 9) for value in window]
    rises = sum((later > first) - (later < first) for first, later in combinations(values, 2))
    variance = (
        _variance_term(len(values)) - sum(map(_variance_term, Counter(values).values()))
    ) / 18
    p_value = NormalDist().cdf((rises + 1) / math.sqrt(variance)) if variance else 1.0
    slope = linear_regression(range(len(values)), values).slope
    return Fall(len(values), -slope * (len(values) - 1), p_value)


def _variance_term(count: int) -> int:
    return count * (count - 1) * (2 * count + 5)
