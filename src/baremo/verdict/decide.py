"""The rules of the verdict. docs/reference/verdict.md states them in words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from baremo.domain.answers import ScoredAnswer
from baremo.domain.cases import Case, Source
from baremo.domain.metrics import G_EVAL, RUBRIC, needing_calibration, top_score
from baremo.domain.runs import Rules
from baremo.domain.verdicts import (
    NOTES,
    BugStatus,
    CaseCounts,
    CaseResult,
    Outcome,
    Reason,
    ReasonKind,
    Verdict,
)
from baremo.statistics.intervals import mean_interval
from baremo.verdict import reasons
from baremo.verdict.scores import CaseScores, MetricScores, answers_by_case, as_float, exact

# The metrics whose mean over all cases is held to their threshold too.
_AVERAGED = {RUBRIC: ReasonKind.MEAN_LOW, G_EVAL: ReasonKind.OVERALL_LOW}
_BASELINE_FAILURES = (ReasonKind.REGRESSED, ReasonKind.BUG_REOPENED)


def decide(
    cases: Sequence[Case],
    answers: Iterable[ScoredAnswer],
    rules: Rules,
    earlier_bugs: Mapping[str, BugStatus] | None = None,
) -> Outcome:
    """The verdict, its reasons, the run's figures and each case's result."""
    by_case = answers_by_case(answers)
    scored = [CaseScores.of(case, by_case[case.id], rules.metrics) for case in cases]
    if not scored or not all(each.by_metric for each in scored):
        raise ValueError("a verdict needs cases, each with a mark or a missing one")
    results = tuple(_result(each, rules, earlier_bugs or {}) for each in scored)
    missing = sum(result.missing for result in results)
    given = (one for case in cases for one in by_case[case.id])
    lacks_a_check = any(one.unrun_checks and not one.failed_a_check for one in given)
    verdict, why = _verdict(scored, rules, missing, lacks_a_check)
    means = {
        name: [mean for scores in _on(name, scored) if (mean := scores.mean) is not None]
        for name in _AVERAGED
    }
    lead = RUBRIC if rules.metric(RUBRIC) else G_EVAL
    lead_means = sorted(map(float, means[lead]))
    return Outcome(
        verdict,
        (*why, *_caveats(verdict, rules)),
        mean=as_float(_average(means[RUBRIC])),
        interval=mean_interval(lead_means, top_score(lead)) if lead_means else None,
        overall=as_float(_average(means[G_EVAL])),
        pass_rate=CaseCounts.of(results).pass_rate,
        missing=missing,
        cases=results,
    )


def fails_at_best(cases: Sequence[CaseScores], rules: Rules) -> bool:
    """Whether it is No-Go whatever the missing scores would be."""
    return bool(_failures(cases, rules, missing=0, best_case=True))


def _result(scores: CaseScores, rules: Rules, earlier_bugs: Mapping[str, BugStatus]) -> CaseResult:
    result = scores.result(rules.metrics)
    if scores.case.source is not Source.BUG:
        return result
    return replace(result, bug=_bug_status(result, rules, earlier_bugs.get(result.id)))


def _bug_status(result: CaseResult, rules: Rules, earlier: BugStatus | None) -> BugStatus:
    """A bug is fixed only if its case passes, is not low on the rubric, and lacks no score."""
    earlier = earlier or BugStatus.OPEN
    if result.missing and not result.failed:
        return earlier
    if result.passed and not rules.is_low(result):
        return BugStatus.FIXED
    return BugStatus.OPEN if earlier is BugStatus.OPEN else BugStatus.REOPENED


def _verdict(
    cases: Sequence[CaseScores], rules: Rules, missing: int, lacks_a_check: bool
) -> tuple[Verdict, list[Reason]]:
    """No-Go if it fails even in the best case. Go only if it passes even in the worst.

    A check that could not be run on an answer is a fault in the suite, which no threshold allows.
    """
    failures = _failures(cases, rules, missing, best_case=True)
    failures += [reason for reason in rules.held_back_by if reason.kind in _BASELINE_FAILURES]
    if failures:
        return Verdict.NO_GO, failures
    doubts = []
    if lacks_a_check or (missing and _failures(cases, rules, missing, best_case=False)):
        doubts.append(reasons.missing(missing))
    if rules.partial:
        doubts.append(reasons.PARTIAL)
    if rules.standing.required and (lacking := _lacking_calibration(rules)):
        doubts.append(reasons.uncalibrated(lacking))
    doubts += rules.held_back_by
    return (Verdict.INCONCLUSIVE, doubts) if doubts else (Verdict.GO, [reasons.THRESHOLDS_MET])


def _failures(
    cases: Sequence[CaseScores], rules: Rules, missing: int, *, best_case: bool
) -> list[Reason]:
    found = []
    if critical := [each.case.id for each in cases if each.fails_critically(best_case)]:
        found.append(reasons.critical_failed(critical))
    figures = [
        (_AVERAGED[m.name], _average([s.bound(best_case) for s in _on(m.name, cases)]), m.threshold)
        for m in rules.metrics
        if m.name in _AVERAGED
    ]
    if rules.gates_on_pass_rate:
        passed = sum(each.passes(best_case) for each in cases)
        figures.append((ReasonKind.PASS_RATE_LOW, Fraction(passed, len(cases)), rules.pass_rate))
    for kind, value, threshold in figures:
        if value is not None and value < exact(threshold):
            found.append(reasons.too_low(kind, value, exact(threshold), at_best=missing > 0))
    return found


def _lacking_calibration(rules: Rules) -> dict[str, str]:
    needed = [metric.name for metric in needing_calibration(rules.metrics)]
    return {name: why for name, why in rules.standing.uncalibrated.items() if name in needed}


def _caveats(verdict: Verdict, rules: Rules) -> list[Reason]:
    """What a reader should know, although it does not change the verdict."""
    calibration = rules.standing
    found = [reason for reason in rules.against_baseline if reason.kind in NOTES]
    if rules.ended_early:
        found.append(reasons.ENDED_EARLY)
    if not calibration.required and _lacking_calibration(rules):
        found.append(reasons.CALIBRATION_WAIVED)
    if verdict is Verdict.GO:
        if others := [name for name in calibration.uncalibrated if name != RUBRIC]:
            found.append(reasons.relied_on_uncalibrated(others))
        if calibration.model_labelled:
            found.append(reasons.MODEL_LABELLED)
        found += [reasons.PROVISIONAL[kind] for kind in calibration.provisional_on]
    return found


def _on(metric: str, cases: Sequence[CaseScores]) -> list[MetricScores]:
    return [case.by_metric[metric] for case in cases if metric in case.by_metric]


def _average(values: Sequence[Fraction]) -> Fraction | None:
    return sum(values, Fraction(0)) / len(values) if values else None
