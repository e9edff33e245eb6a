"""The pass rule. Every comparison is exact, and a missing score counts against the judge."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import product

from baremo.config.judge import CalibrationConfig
from baremo.domain.metrics import Metric
from baremo.domain.text import counted
from baremo.statistics.agreement import agreed, confusion, weighted_kappa

SETTLED_FAILURES = 10
_MISSING = "missing"

Scores = dict[str, dict[str, int]]


class Result(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    TOO_FEW_LABELS = "too_few_labels"
    # It would pass if the scores that are missing agreed.
    UNDECIDED = "undecided"


@dataclass(frozen=True, slots=True)
class ConfusionMatrix:
    """`table` has the labels by row and the judge's marks by column, the worst first."""

    table: list[list[int]]
    missing: list[int]

    @classmethod
    def of(cls, scores: Scores, metric: Metric) -> "ConfusionMatrix":
        table, missing = confusion((), metric.best + 1), [0] * (metric.best + 1)
        for label, counts in scores.items():
            for score, count in counts.items():
                if score == _MISSING:
                    missing[int(label)] += count
                else:
                    table[int(label)][score_as_label(float(score), metric)] += count
        return cls(table, missing)

    @property
    def labels(self) -> int:
        return sum(map(sum, self.table)) + sum(self.missing)

    @property
    def failures(self) -> int:
        return sum(self.table[0]) + self.missing[0]

    @property
    def forgiven(self) -> int:
        return self.failures - self.table[0][0]

    @property
    def provisional(self) -> bool:
        return sum(self.table[0]) < SETTLED_FAILURES

    @property
    def kappa(self) -> Fraction | None:
        """The lowest that the missing scores allow.

        With the labels fixed, kappa is a ratio of two linear sums of the cells, so it is lowest
        where each label's missing scores all fall on one mark.
        """
        levels = range(len(self.table))
        fills = product(levels, repeat=len(levels)) if any(self.missing) else ()
        tables = [self.table, *(self.filled(marks).table for marks in fills)]
        return min((k for k in map(weighted_kappa, tables) if k is not None), default=None)

    def filled(self, marks: Iterable[int]) -> "ConfusionMatrix":
        table = [list(row) for row in self.table]
        for row, mark, count in zip(table, marks, self.missing, strict=True):
            row[mark] += count
        return ConfusionMatrix(table, [0] * len(table))


def score_as_label(score: float, metric: Metric) -> int:
    """A score on the scale of labels: the rubric's level, or whether a metric passes."""
    return int(score) if metric.levels else int(_exact(score) >= _exact(metric.threshold))


def counted_scores(pairs: Iterable[tuple[int, float | None]]) -> Scores:
    """Scores are kept as given, so that the rule can be applied again at another threshold."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, score in pairs:
        counts[str(label)][_MISSING if score is None else repr(score).removesuffix(".0")] += 1
    return {label: dict(sorted(counts[label].items())) for label in sorted(counts)}


def assess(tally: ConfusionMatrix, config: CalibrationConfig) -> tuple[Result, list[str]]:
    """The result, and each shortfall as a clause."""
    shortfalls = _too_few(tally, config) + _too_poor(tally, config)
    at_best = tally.filled(range(len(tally.table)))
    if not shortfalls:
        return Result.PASSED, []
    if _too_few(at_best, config):
        return Result.TOO_FEW_LABELS, shortfalls
    return Result.FAILED if _too_poor(at_best, config) else Result.UNDECIDED, shortfalls


def _too_few(tally: ConfusionMatrix, config: CalibrationConfig) -> list[str]:
    scored = [sum(row) for row in tally.table]
    noun = "scored label" if any(tally.missing) else "label"
    needs = (
        (sum(scored), config.min_labels, ""),
        (scored[0], config.min_worst, " at the worst mark"),
        (scored[-1], config.min_best, " at the best mark"),
    )
    return [
        f"it has {counted(has, noun)}{where} and needs {needed}"
        for has, needed, where in needs
        if has < needed
    ]


def _too_poor(tally: ConfusionMatrix, config: CalibrationConfig) -> list[str]:
    shortfalls, kappa, same = [], tally.kappa, agreed(tally.table)
    if same < _exact(config.min_agreement) * tally.labels:
        shortfalls.append(
            f"the judge agrees on {same} of {tally.labels}, under {percent(config.min_agreement)}"
        )
    if kappa is None:
        shortfalls.append("kappa is undefined, since all the marks are the same")
    elif kappa < _exact(config.min_kappa):
        rounded_down = kappa * 1000 // 1 / 1000
        shortfalls.append(f"kappa is {rounded_down:g}, under {config.min_kappa:g}")
    if tally.forgiven > _exact(config.max_forgiven) * tally.failures:
        shortfalls.append(
            f"the judge forgives {tally.forgiven} of {counted(tally.failures, 'failure')}, "
            f"over {percent(config.max_forgiven)}"
        )
    return shortfalls


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def _exact(number: float) -> Fraction:
    """As it is written: 0.8 is four fifths, not the float nearest to them."""
    return Fraction(repr(number))
