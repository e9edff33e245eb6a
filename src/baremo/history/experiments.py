"""Compares each variant's run with the base's, and chooses one."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from baremo.domain.answers import Answer
from baremo.domain.comparisons import FALSE_ALARMS, CaseComparison, Comparison, Move
from baremo.domain.costs import Costs
from baremo.domain.experiments import DifferingCase, ExperimentResult, VariantResult
from baremo.domain.metrics import RUBRIC
from baremo.domain.runs import Run
from baremo.history.compare import compare

_MOST_PRESSING = {move: place for place, move in enumerate(Move)}


def compare_variants(runs: Sequence[Run]) -> ExperimentResult:
    """The first run is the base. The variants share the false alarms of one comparison."""
    base, *others = runs
    false_alarms = FALSE_ALARMS / len(others)
    comparisons = [compare(base, run, false_alarms) for run in others]
    metric = next((each.lead.metric for each in comparisons if each.lead), None)
    variants = [replace(_figures(base, metric), difference=0.0 if metric else None)]
    for run, comparison in zip(others, comparisons, strict=True):
        reverse = compare(run, base, false_alarms).lead
        better = bool(reverse and reverse.regressed)
        variants.append(_against_base(_figures(run, metric), comparison, better=better))
    chosen, by_cost = _choose(variants)
    cases = _differing([variant.name for variant in variants], comparisons)
    return ExperimentResult(tuple(runs), tuple(variants), metric, chosen, by_cost, cases)


def _figures(run: Run, metric: str | None) -> VariantResult:
    outcome, costs = run.outcome, Costs.of(run)
    seconds = [s.answer.seconds for s in run.answers if isinstance(s.answer, Answer)]
    means = {RUBRIC: outcome.mean, "checks": _share_passing_checks(run)}
    return VariantResult(
        name=run.variant or "",
        run_id=run.run_id,
        verdict=outcome.verdict,
        mean=means.get(metric, outcome.metric_mean(metric)) if metric else None,
        critical_failures=sum(case.critical_failed for case in outcome.cases),
        cost=costs.target.whole_cost if seconds else None,
        costs=costs,
        seconds=median(seconds) if seconds else None,
    )


def _share_passing_checks(run: Run) -> float | None:
    checked = [s for s in run.answers if any(check.passed is not None for check in s.checks)]
    return sum(not scored.failed_a_check for scored in checked) / len(checked) if checked else None


def _against_base(variant: VariantResult, found: Comparison, *, better: bool) -> VariantResult:
    if found.lead is None:
        return variant
    return replace(
        variant,
        difference=found.lead.difference,
        interval=found.lead.interval,
        p_value=found.lead.p_value,
        detectable_drop=found.lead.detectable_drop,
        worse=found.regressed,
        worse_on=tuple(metric.metric for metric in found.metrics if metric.regressed),
        better=better,
        undecided=found.undecided,
        reopened_bugs=found.reopened_bugs,
    )


def _choose(variants: Sequence[VariantResult]) -> tuple[str | None, bool]:
    """The cheapest that is fit. Among equals the base stays, unless one is better beyond noise."""
    base, fit = variants[0], [variant for variant in variants if variant.is_fit]
    priced = [variant for variant in fit if variant.cost is not None]
    # Nothing can be called cheaper than a base whose cost is unknown.
    by_cost = bool(priced) and not (base.is_fit and base.cost is None)

    def rank(variant: VariantResult) -> tuple[float, bool, bool, float]:
        # By the answer, or one that failed to answer would look cheap.
        each = (variant.cost or 0) / variant.costs.target.replies if by_cost else 0
        return float(f"{each:.9g}"), not variant.better, variant is not base, -(variant.mean or 0)

    chosen = min(priced if by_cost else fit, key=rank, default=None)
    return chosen.name if chosen else None, by_cost


def _differing(names: list[str], comparisons: Sequence[Comparison]) -> tuple[DifferingCase, ...]:
    by_id = [{case.id: case for case in comparison.cases} for comparison in comparisons]
    moved = [case for each in comparisons for case in each.cases if _differs(case)]
    moved.sort(key=lambda case: (not case.critical, _MOST_PRESSING[case.move]))
    found: dict[str, DifferingCase] = {}
    for case in moved:
        if case.id not in found:
            others = zip(names[1:], by_id, strict=True)
            sides = {name: cases[case.id].after for name, cases in others if case.id in cases}
            sides = {names[0]: case.before} | sides
            found[case.id] = DifferingCase(case.id, case.question, case.critical, sides)
    return tuple(found.values())


def _differs(case: CaseComparison) -> bool:
    if case.move is Move.FLAKY:
        return bool(case.difference)
    return case.move not in (Move.SAME, Move.UNKNOWN)
