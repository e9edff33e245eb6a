"""When a calibration passes. It is exact, and a missing score counts against the judge."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import product

from baremo.config.judge import CalibrationConfig
from baremo.domain.metrics import RUBRIC, Metric
from baremo.domain.runs import FAILURES, INCOMPLETE
from baremo.domain.text import counted
from baremo.statistics.agreement import agreed, confusion, weighted_kappa
from baremo.verdict.scores import exact

SETTLED_FAILURES = 10
SETTLED_INCOMPLETE = 3
_MISSING = "missing"

Scores = dict[str, dict[str, int]]


class Assessment(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    TOO_FEW_LABELS = "too_few_labels"
    # It would pass if the scores that are missing agreed.
    UNDECIDED = "undecided"


@dataclass(frozen=True, slots=True)
class ConfusionMatrix:
    """`table` has the labels by row and the judge's scores by column, the worst first."""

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
        """How many of the labelled failures the judge did not fail."""
        return self.failures - self.table[0][0]

    @property
    def incomplete(self) -> int:
        """How many answers have the rubric's middle label. A metric has no such label."""
        return sum(map(sum, self.table[1:-1])) + sum(self.missing[1:-1])

    @property
    def overlooked(self) -> int:
        """How many of the incomplete answers the judge gave the best mark, or none."""
        return self.incomplete - sum(sum(row[:-1]) for row in self.table[1:-1])

    @property
    def untested(self) -> tuple[str, ...]:
        """The kinds of answer of which the judge has scored too few to be known on them."""
        lacking = {
            FAILURES: sum(self.table[0]) < SETTLED_FAILURES,
            INCOMPLETE: any(sum(row) < SETTLED_INCOMPLETE for row in self.table[1:-1]),
        }
        return tuple(kind for kind, lacks in lacking.items() if lacks)

    @property
    def provisional(self) -> bool:
        return bool(self.untested)

    @property
    def kappa(self) -> Fraction | None:
        """The lowest weighted kappa that the missing scores allow.

        With the labels fixed, kappa is a ratio of two linear sums of the cells, so it is lowest
        where each label's missing scores all fall on one level.
        """
        levels = range(len(self.table))
        fills = product(levels, repeat=len(levels)) if any(self.missing) else ()
        tables = [self.table, *(self.filled(fill).table for fill in fills)]
        return min((k for k in map(weighted_kappa, tables) if k is not None), default=None)

    def filled(self, fill: Iterable[int]) -> "ConfusionMatrix":
        table = [list(row) for row in self.table]
        for row, level, count in zip(table, fill, self.missing, strict=True):
            row[level] += count
        return ConfusionMatrix(table, [0] * len(table))


def score_as_label(score: float, metric: Metric) -> int:
    """A score on the scale of labels: the rubric's level, or whether a metric passes."""
    return int(score) if metric.name == RUBRIC else int(exact(score) >= exact(metric.threshold))


def counted_scores(pairs: Iterable[tuple[int, float | None]]) -> Scores:
    """Scores are kept as given, so that the rule can be applied again at another threshold."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, score in pairs:
        counts[str(label)][_MISSING if score is None else repr(score).removesuffix(".0")] += 1
    return {label: dict(sorted(counts[label].items())) for label in sorted(counts)}


def assess(matrix: ConfusionMatrix, config: CalibrationConfig) -> tuple[Assessment, list[str]]:
    """The result, and each shortfall as a clause."""
    shortfalls = _too_few(matrix, config) + _too_poor(matrix, config)
    at_best = matrix.filled(range(len(matrix.table)))
    if not shortfalls:
        return Assessment.PASSED, []
    if _too_few(at_best, config):
        return Assessment.TOO_FEW_LABELS, shortfalls
    return Assessment.FAILED if _too_poor(at_best, config) else Assessment.UNDECIDED, shortfalls


def _too_few(matrix: ConfusionMatrix, config: CalibrationConfig) -> list[str]:
    scored = [sum(row) for row in matrix.table]
    noun = "scored label" if any(matrix.missing) else "label"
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


def _too_poor(matrix: ConfusionMatrix, config: CalibrationConfig) -> list[str]:
    shortfalls, kappa, same = [], matrix.kappa, agreed(matrix.table)
    if same < exact(config.min_agreement) * matrix.labels:
        shortfalls.append(
            f"the judge agrees on {same} of {matrix.labels}, under {percent(config.min_agreement)}"
        )
    if kappa is None:
        shortfalls.append("kappa is undefined, since all the labels and scores are the same")
    elif kappa < exact(config.min_kappa):
        rounded_down = kappa * 1000 // 1 / 1000
        shortfalls.append(f"kappa is {rounded_down:g}, under {config.min_kappa:g}")
    if matrix.forgiven > exact(config.max_forgiven) * matrix.failures:
        shortfalls.append(
            f"the judge forgives {matrix.forgiven} of {counted(matrix.failures, 'failure')}, "
            f"over {percent(config.max_forgiven)}"
        )
    if matrix.incomplete >= SETTLED_INCOMPLETE and matrix.overlooked > matrix.incomplete / 2:
        shortfalls.append(
            f"the judge overlooks {matrix.overlooked} of {matrix.incomplete} incomplete answers "
            "(labelled 1), over half"
        )
    return shortfalls


def percent(share: float) -> str:
    return f"{share * 100:g}%"
