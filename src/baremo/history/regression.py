"""Whether a metric fell beyond noise, with missing scores decided as the verdict decides them."""

from collections.abc import Sequence
from statistics import fmean

from baremo.domain.comparisons import MetricComparison
from baremo.domain.metrics import G_EVAL, RUBRIC, top_score
from baremo.statistics.intervals import difference_interval
from baremo.statistics.permutation import Pair, case_differences, p_of_drop
from baremo.statistics.power import detectable_drop
from baremo.verdict.scores import CHECKS

# One case's scores in a run, with None for a missing one.
Scores = Sequence[float | None]
ScorePair = tuple[Scores, Scores]

_FALSE_ALARMS = 0.05
_LEAD_SHARE = 0.9


def significance_levels(metrics: Sequence[str]) -> list[float]:
    """Shares the 5% of false alarms among the metrics. A leading rubric or G-Eval takes most."""
    lead, *others = metrics
    if others and lead in (RUBRIC, G_EVAL):
        rest = _FALSE_ALARMS * (1 - _LEAD_SHARE) / len(others)
        return [_FALSE_ALARMS * _LEAD_SHARE] + [rest] * len(others)
    return [_FALSE_ALARMS / len(metrics)] * len(metrics)


def compare_metric(metric: str, scores: Sequence[ScorePair], level: float) -> MetricComparison:
    """It has regressed if it fell even with the missing scores at their most favourable."""
    best = top_score(metric)
    scored = [(_known(before), _known(after)) for before, after in scores]
    known = [(before, after) for before, after in scored if before and after]
    p_value = p_of_drop(known) if known else None
    if any(None in side for pair in scores for side in pair):
        certain = p_of_drop(_filled(scores, before=0, after=best)) <= level
        possible = certain or p_of_drop(_filled(scores, before=best, after=0)) <= level
    else:
        certain = possible = p_value is not None and p_value <= level
    differences = case_differences(known)
    return MetricComparison(
        metric="checks" if metric == CHECKS.name else metric,
        cases=len(known),
        before=fmean(fmean(before) for before, _ in known) if known else None,
        after=fmean(fmean(after) for _, after in known) if known else None,
        difference=round(fmean(differences), 12) + 0.0 if known else None,
        interval=difference_interval(differences, best) if known else None,
        p_value=p_value,
        detectable_drop=_within_scale(best, detectable_drop(known, _step(metric)))
        if known
        else None,
        regressed=certain,
        undecided=possible and not certain,
    )


def _step(metric: str) -> float:
    """How far a worse answer falls: a level of the rubric, or half the scale of a metric."""
    return 1 if metric in (RUBRIC, CHECKS.name) else 0.5


def _within_scale(best: int, drop: float) -> float | None:
    """None for a drop that the scale has no room for."""
    return drop if drop <= best else None


def _known(scores: Scores) -> list[float]:
    return [score for score in scores if score is not None]


def _filled(scores: Sequence[ScorePair], *, before: float, after: float) -> list[Pair]:
    return [
        ([before if m is None else m for m in old], [after if m is None else m for m in new])
        for old, new in scores
    ]
