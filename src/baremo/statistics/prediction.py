"""Prediction-powered inference: the judge's mean, corrected by its errors on a random draw.

The draw is a priority sample. Each answer has a random lot, and they are taken in the order of
weight over lot. Wherever that order is cut, an answer's chance is min(1, weight / bar), where the
bar is the priority of the first one left out.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from baremo.statistics.intervals import Interval, bounded_interval

# Sums of floats must not put a mean that equals its threshold under it.
_DECIMALS = 12


@dataclass(frozen=True, slots=True)
class Unit:
    """An answer. `weight` is its share of the mean, and `lot` is uniform between 0 and 1."""

    weight: float
    score: float
    lot: float
    label: float | None = None

    @property
    def priority(self) -> float:
        return self.weight / self.lot


@dataclass(frozen=True, slots=True)
class Estimate:
    """`more_labels` would put the interval on one side of the threshold, if they are like these."""

    mean: float
    interval: Interval
    labels: int
    skipped: int
    more_labels: int


def estimate(units: Sequence[Unit], best: float, threshold: float) -> Estimate:
    """The weighted sum that labelling every unit from 0 to `best` would give. One needs a label.

    A unit with no label before the last labelled one was skipped, perhaps for being hard. So the
    interval takes it at its worst and at its best, and only the mean takes it to be like the rest.
    """
    units = sorted(units, key=lambda unit: -unit.priority)
    errors = {at: u.label - u.score for at, u in enumerate(units) if u.label is not None}
    size, usual_error = max(errors) + 1, fmean(errors.values())

    def with_skipped_at(label: Callable[[Unit], float]) -> _Draw:
        labels = [label(unit) if unit.label is None else unit.label for unit in units[:size]]
        return _Draw.of(units, labels, best)

    likely = with_skipped_at(lambda unit: unit.score + usual_error)
    low = with_skipped_at(lambda _: 0).interval()[0]
    high = with_skipped_at(lambda _: best).interval()[1]
    skipped, more = size - len(errors), 0
    if not _settles((low, high), threshold):
        more = skipped + bisect_left(
            range(likely.left), True, key=lambda n: _settles(likely.interval(n), threshold)
        )
    return Estimate(_within(likely.mean, (low, high)), (low, high), len(errors), skipped, more)


@dataclass(frozen=True, slots=True)
class _Draw:
    """The units that were certain to be drawn count by their labels, which gives part of `base`.

    The others, of total `weight`, count by their scores plus the mean of `errors`. That is a plain
    mean because their chances are in proportion to their weights.
    """

    base: float
    weight: float
    errors: list[float]
    possible_errors: Interval
    left: int
    left_weight: float
    # The sum if every unit that is left were labelled worst, and best.
    bounds: Interval

    @classmethod
    def of(cls, units: Sequence[Unit], labels: Sequence[float], best: float) -> "_Draw":
        drawn, left = list(zip(units, labels, strict=False)), units[len(labels) :]
        bar = left[0].priority if left else 0
        by_chance = [(unit, label) for unit, label in drawn if unit.weight < bar]
        others = [*(unit for unit, _ in by_chance), *left]
        certain = math.fsum(unit.weight * label for unit, label in drawn if unit.weight >= bar)
        known = math.fsum(unit.weight * label for unit, label in drawn)
        left_weight = math.fsum(unit.weight for unit in left)
        scores = [unit.score for unit in others] or [0]
        return cls(
            base=certain + math.fsum(unit.weight * unit.score for unit in others),
            weight=math.fsum(unit.weight for unit in others),
            errors=[label - unit.score for unit, label in by_chance],
            possible_errors=(-max(scores), best - min(scores)),
            left=len(left),
            left_weight=left_weight,
            bounds=(known, known + left_weight * best),
        )

    @property
    def mean(self) -> float:
        return _within(self.base + self.weight * fmean(self.errors or [0]), self.bounds)

    def interval(self, more: int = 0) -> Interval:
        """The 95% interval, or what it would be with `more` labels that are like these."""
        still_left = 1 - more / self.left if more else 1
        low, high = (self.mean + (bound - self.mean) * still_left for bound in self.bounds)
        if not self.errors:
            return _within(low, self.bounds), _within(high, self.bounds)
        count, error = len(self.errors) + more, fmean(self.errors)
        # Only what is unlabelled is in doubt: the finite population correction.
        unlabelled = still_left * self.left_weight / self.weight
        variance = unlabelled * fmean((each - error) ** 2 for each in self.errors)
        worst, best = self.possible_errors
        least, most = bounded_interval(
            count, count * error, count * (error**2 + variance), worst=worst, best=best
        )
        return (
            _within(self.base + self.weight * least, (low, high)),
            _within(self.base + self.weight * most, (low, high)),
        )


def _settles(interval: Interval, threshold: float) -> bool:
    return interval[0] >= threshold or interval[1] < threshold


def _within(value: float, bounds: Interval) -> float:
    return round(min(max(value, bounds[0]), bounds[1]), _DECIMALS)
