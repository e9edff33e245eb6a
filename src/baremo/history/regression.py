"""Whether a metric fell beyond noise, with missing scores decided as the verdict decides them."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from baremo.domain.comparisons import FALSE_ALARMS, MetricComparison
from baremo.domain.metrics import G_EVAL, RUBRIC, top_score
from baremo.statistics.intervals import difference_interval
from baremo.statistics.permutation import Pair, case_differences, p_of_drop
from baremo.statistics.power import detectable_drop
from baremo.statistics.shared_scores import Sharing, distinct, levelled, weighted
from baremo.verdict.scores import CHECKS

# One case's scores in a run, with None for a missing one.
Scores = Sequence[float | None]
_LEAD_SHARE = 0.9


class ScorePair(NamedTuple):
    """A case in two runs. `by_code` if a failed check, and not the judge, set some score."""

    before: Scores
    after: Scores
    sharing: Sharing | None = None
    by_code: bool = False


def significance_levels(metrics: Sequence[str], false_alarms: float = FALSE_ALARMS) -> list[float]:
    """Shares the false alarms among the metrics. A leading rubric or G-Eval takes most."""
    lead, *others = metrics
    if others and lead in (RUBRIC, G_EVAL):
        rest = false_alarms * (1 - _LEAD_SHARE) / len(others)
        return [false_alarms * _LEAD_SHARE] + [rest] * len(others)
    return [false_alarms / len(metrics)] * len(metrics)


def compare_metric(
    metric: str, scores: Sequence[ScorePair], level: float, false_alarms: float = FALSE_ALARMS
) -> MetricComparison:
    """It has regressed if it fell even with the missing scores at their most favourable.

    A fall that is beyond noise only if a shared score counts once for each repeat is undecided.
    """
    best = top_score(metric)
    known = [case for case in map(_without_missing, scores) if all(case.pair)]
    pairs = [case.pair for case in known]
    p_value = _p_value(known) if known else None
    if any(None in side for case in scores for side in (case.before, case.after)):
        at_best = [_filled(case, before=0, after=best) for case in scores]
        certain = _p_value(at_best) <= level
        possible = certain or _p_value([_filled(c, before=best, after=0) for c in scores]) <= level
    else:
        at_best, certain = known, p_value is not None and p_value <= level
        possible = certain
    is_shared = any(case.sharing for case in scores)
    on_shared = is_shared and not certain and p_of_drop([c.levelled for c in at_best]) <= level
    differences = case_differences(pairs)
    evidence = [case.distinct for case in known]
    drop = detectable_drop(evidence, _step(metric), false_alarms) if known else math.inf
    return MetricComparison(
        metric="checks" if metric == CHECKS.name else metric,
        cases=len(known),
        before=fmean(fmean(before) for before, _ in pairs) if known else None,
        after=fmean(fmean(after) for _, after in pairs) if known else None,
        difference=round(fmean(differences), 12) + 0.0 if known else None,
        interval=difference_interval(differences, best) if known else None,
        p_value=p_value,
        detectable_drop=drop if drop <= best else None,
        regressed=certain,
        undecided=on_shared or (possible and not certain),
        hangs_on_reused=on_shared,
    )


class _Case(NamedTuple):
    """A ScorePair with no score missing."""

    pair: Pair
    sharing: Sharing | None
    by_code: bool

    @property
    def levelled(self) -> Pair:
        return levelled(self.pair, self.sharing) if self.sharing else self.pair

    @property
    def distinct(self) -> Pair:
        return distinct(self.levelled, self.sharing) if self.sharing else self.pair


def _p_value(cases: Sequence[_Case]) -> float:
    plain = [case.levelled for case in cases if case.by_code or not case.sharing]
    uneven = [weighted(c.levelled, c.sharing) for c in cases if c.sharing and not c.by_code]
    return p_of_drop(plain, uneven)


def _step(metric: str) -> float:
    """How far a worse answer falls: a level of the rubric, or half the scale of a metric."""
    return 1 if metric in (RUBRIC, CHECKS.name) else 0.5


def _without_missing(case: ScorePair) -> _Case:
    before, after = ([score for score in side if score is not None] for side in case[:2])
    if case.sharing is None:
        return _Case((before, after), None, case.by_code)
    old, new = (
        [answer for score, answer in zip(side, answers, strict=True) if score is not None]
        for side, answers in zip(case[:2], case.sharing, strict=True)
    )
    return _Case((before, after), (old, new), case.by_code)


def _filled(case: ScorePair, *, before: float, after: float) -> _Case:
    old = [before if score is None else score for score in case.before]
    new = [after if score is None else score for score in case.after]
    return _Case((old, new), case.sharing, case.by_code)
