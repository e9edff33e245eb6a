"""What a baseline holds against a run."""

from collections.abc import Iterator

from baremo.domain.comparisons import Comparison, MetricComparison
from baremo.domain.runs import Run
from baremo.domain.text import one_line
from baremo.domain.verdicts import Reason, ReasonKind
from baremo.history.compare import compare

_WHY = {
    "judge": "it was scored by another judge",
    "rubric": "it was scored on another rubric",
    "cases": "it has no scored case in common with this run",
    "stopped": "one of the two runs was stopped",
    "partial": "it covered only part of the set",
    "replaced": "most of its cases have been edited or replaced",
    "missing": "missing scores could hide a regression or a reopened bug",
}


def held_against(baseline: Run, run: Run) -> tuple[Reason, ...]:
    """`run` needs its case results, from a verdict that was worked out without the baseline."""
    comparison = compare(baseline, run)
    if comparison.incomparable:
        return (_incomparable(baseline, comparison.incomparable[0]),)
    if against := tuple(_regressions(comparison)):
        return against
    if comparison.undecided:
        return (_incomparable(baseline, "missing"),)
    if baseline.rules.partial:
        return (_incomparable(baseline, "partial"),)
    if 2 * len(comparison.cases) < min(len(baseline.cases), len(run.cases)):
        return (_incomparable(baseline, "replaced"),)
    return ()


def _regressions(comparison: Comparison) -> Iterator[Reason]:
    for metric in comparison.metrics:
        if metric.regressed:
            yield _regressed(metric, comparison.before.run_id)
    if comparison.reopened_bugs:
        cases = one_line(", ".join(comparison.reopened_bugs), 300)
        yield Reason(
            ReasonKind.BUG_REOPENED,
            f"A bug that was fixed in the baseline is back: {cases}.",
            {"cases": cases, "count": str(len(comparison.reopened_bugs))},
        )


def _regressed(metric: MetricComparison, baseline: str) -> Reason:
    facts = {
        "metric": metric.metric,
        "before": f"{metric.before:.2f}",
        "after": f"{metric.after:.2f}",
        "p": f"{metric.p_value:.4f}",
        "baseline": baseline,
    }
    text = "The {metric} mean fell from the baseline's {before} to {after}, beyond noise (p={p})."
    return Reason(ReasonKind.REGRESSED, text.format(**facts), facts)


def _incomparable(baseline: Run, why: str) -> Reason:
    return Reason(
        ReasonKind.INCOMPARABLE_BASELINE,
        f"The baseline cannot be compared with this run: {_WHY[why]}.",
        {"why": why, "baseline": baseline.run_id},
    )
