"""Whether a metric fell beyond noise, with missing scores decided as the verdict decides them."""

from collections.abc import Sequence
from statistics import fmean

from baremo.domain.comparisons import MetricComparison
from baremo.domain.metrics import G_EVAL, RUBRIC, top_score
from baremo.statistics.intervals import difference_interval
from baremo.statistics.permutation import Pair, case_differences, p_of_drop
from baremo.statistics.power import detectable_drop
from baremo.verdict.scores import CHECKS

# One case's marks in each run; None is a missing one.
Marks = Sequence[float | None]
MarkPair = tuple[Marks, Marks]

_FALSE_ALARMS = 0.05
_SHARE_OF_THE_LEAD = 0.9


def significance_levels(metrics: Sequence[str]) -> list[float]:
    """5% in all. A leading rubric or G-Eval takes most of it, and so keeps its power."""
    lead, *others = metrics
    if others and lead in (RUBRIC, G_EVAL):
        rest = _FALSE_ALARMS * (1 - _SHARE_OF_THE_LEAD) / len(others)
        return [_FALSE_ALARMS * _SHARE_OF_THE_LEAD] + [rest] * len(others)
    return [_FALSE_ALARMS / len(metrics)] * len(metrics)


def compare_metric(metric: str, marks: Sequence[MarkPair], level: float) -> MetricComparison:
    best = top_score(metric)
    scored = [(_had(before), _had(after)) for before, after in marks]
    had = [(before, after) for before, after in scored if before and after]
    p_value = p_of_drop(had) if had else None
    if any(None in side for pair in marks for side in pair):
        certain = p_of_drop(_filled(marks, before=0, after=best)) <= level
        possible = certain or p_of_drop(_filled(marks, before=best, after=0)) <= level
    else:
        certain = possible = p_value is not None and p_value <= level
    differences = case_differences(had)
    return MetricComparison(
        metric="checks" if metric == CHECKS.name else metric,
        cases=len(had),
        before=fmean(fmean(before) for before, _ in had) if had else None,
        after=fmean(fmean(after) for _, after in had) if had else None,
        difference=round(fmean(differences), 12) + 0.0 if had else None,
        interval=difference_interval(differences, best) if had else None,
        p_value=p_value,
        detectable_drop=_if_on_the_scale(best, detectable_drop(had, _step(metric)))
        if had
        else None,
        regressed=certain,
        undecided=possible and not certain,
    )


def _step(metric: str) -> float:
    """How far a worse answer falls: a level of the rubric, or half the scale of a metric."""
    return 1 if metric in (RUBRIC, CHECKS.name) else 0.5


def _if_on_the_scale(best: int, drop: float) -> float | None:
    """None for a drop that the scale has no room for."""
    return drop if drop <= best else None


def _had(marks: Marks) -> list[float]:
    return [mark for mark in marks if mark is not None]


def _filled(marks: Sequence[MarkPair], *, before: float, after: float) -> list[Pair]:
    return [
        ([before if m is None else m for m in old], [after if m is None else m for m in new])
        for old, new in marks
    ]
