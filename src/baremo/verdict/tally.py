"""Marks summed within each case, as integers, so that comparisons with a threshold are exact."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import polars as pl

from baremo.domain.answers import ScoredAnswer
from baremo.domain.metrics import Metric
from baremo.verdict.scores import checks_score, effective_score

# The checks of an answer are tallied together, like one more metric that needs full marks.
CHECKS = Metric("<checks>", threshold=1)
_UNIT = 10**15


@dataclass(frozen=True, slots=True)
class ScoreTotals:
    """One case on one metric. `lowest` and `highest` are of the marks that were had."""

    metric: Metric
    total: int
    had: int
    missing: int
    lowest: int | None
    highest: int | None

    @property
    def mean(self) -> Fraction | None:
        return Fraction(self.total, self.had * _UNIT) if self.had else None

    def mean_if(self, best_case: bool) -> Fraction:
        """With the missing marks at the best, or else at the worst."""
        return Fraction(self._total_if(best_case), (self.had + self.missing) * _UNIT)

    def passes_if(self, best_case: bool) -> bool:
        return self._total_if(best_case) >= self._threshold * (self.had + self.missing)

    def has_a_zero_if(self, best_case: bool) -> bool:
        return self.lowest == 0 or (self.missing > 0 and not best_case)

    @property
    def has_a_miss(self) -> bool:
        return self.lowest is not None and self.lowest < self._threshold

    @property
    def is_flaky(self) -> bool:
        return self.has_a_miss and self.highest is not None and self.highest >= self._threshold

    @property
    def _threshold(self) -> int:
        return _units(self.metric.threshold)

    def _total_if(self, best_case: bool) -> int:
        return self.total + (self.missing * self.metric.best * _UNIT if best_case else 0)


def exact(threshold: float) -> Fraction:
    return Fraction(_units(threshold), _UNIT)


def tally(
    answers: Iterable[ScoredAnswer], metrics: Sequence[Metric]
) -> dict[str, dict[str, ScoreTotals]]:
    """For each case, the tally of its checks, if it has any, and of each metric that applies."""
    by_name = {metric.name: metric for metric in (*metrics, CHECKS)}
    units = pl.col("units")
    sums = (
        _marks(answers, metrics)
        .group_by("case_id", "metric", maintain_order=True)
        .agg(
            total=units.cast(pl.Int128).sum(),
            had=units.count(),
            missing=units.null_count(),
            lowest=units.min(),
            highest=units.max(),
        )
    )
    tallies: dict[str, dict[str, ScoreTotals]] = {}
    for case_id, name, *figures in sums.iter_rows():
        tallies.setdefault(case_id, {})[name] = ScoreTotals(by_name[name], *figures)
    return tallies


def _marks(answers: Iterable[ScoredAnswer], metrics: Sequence[Metric]) -> pl.DataFrame:
    rows = []
    for scored in answers:
        marks = {
            m.name: effective_score(scored, m.name) for m in metrics if m.name in scored.scores
        }
        if scored.checks:
            marks[CHECKS.name] = checks_score(scored)
        rows += [(scored.case_id, n, None if v is None else _units(v)) for n, v in marks.items()]
    schema = {"case_id": pl.String, "metric": pl.String, "units": pl.Int64}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _units(value: float) -> int:
    return round(value * _UNIT)
