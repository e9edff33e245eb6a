"""The rules of the verdict. docs/method.md states them in words."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from baremo.domain.answers import ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.metrics import G_EVAL, RUBRIC, needing_calibration
from baremo.domain.runs import Rules
from baremo.domain.verdicts import NOTES, CaseResult, Outcome, Reason, ReasonKind, Verdict
from baremo.statistics.intervals import mean_interval
from baremo.verdict import reasons
from baremo.verdict.tally import CHECKS, ScoreTotals, exact, tally

Tallies = dict[str, ScoreTotals]
_AVERAGED = {RUBRIC: ReasonKind.MEAN_LOW, G_EVAL: ReasonKind.OVERALL_LOW}


def decide(cases: Sequence[Case], answers: Iterable[ScoredAnswer], rules: Rules) -> Outcome:
    by_id = tally(answers, rules.metrics)
    if not cases or any(case.id not in by_id for case in cases):
        raise ValueError("a verdict needs cases, each with a mark or a missing one")
    tallied = [(case, by_id[case.id]) for case in cases]
    results = tuple(_result(case, tallies, rules) for case, tallies in tallied)
    missing = sum(result.missing for result in results)
    verdict, why = _verdict(tallied, rules, missing)
    means = {name: _case_means(tallied, name) for name in _AVERAGED}
    known = [Fraction(result.passed) for result in results if result.passed is not None]
    headline, best = (means[RUBRIC], 2) if rules.metric(RUBRIC) else (means[G_EVAL], 1)
    return Outcome(
        verdict,
        (*why, *_caveats(verdict, rules)),
        mean=_float(_average(means[RUBRIC])),
        interval=mean_interval(sorted(map(float, headline)), best) if headline else None,
        overall=_float(_average(means[G_EVAL])),
        pass_rate=_float(_average(known)),
        missing=missing,
        cases=results,
    )


def _verdict(
    tallied: Sequence[tuple[Case, Tallies]], rules: Rules, missing: int
) -> tuple[Verdict, list[Reason]]:
    baseline_doubts = [
        reason
        for reason in rules.held_back_by
        if reason.kind not in (ReasonKind.REGRESSED, ReasonKind.BUG_REOPENED)
    ]
    failures = _failures(tallied, rules, best_case=True, missing=missing)
    failures += [reason for reason in rules.held_back_by if reason not in baseline_doubts]
    if failures:
        return Verdict.NO_GO, failures
    doubts = []
    if missing and _failures(tallied, rules, best_case=False, missing=missing):
        doubts.append(reasons.missing(missing))
    if rules.partial:
        doubts.append(reasons.PARTIAL)
    if rules.standing.required and (lacking := _lacking_calibration(rules)):
        doubts.append(reasons.uncalibrated(lacking))
    if doubts := doubts + baseline_doubts:
        return Verdict.INCONCLUSIVE, doubts
    return Verdict.GO, [reasons.THRESHOLDS_MET]


def _failures(
    tallied: Sequence[tuple[Case, Tallies]], rules: Rules, *, best_case: bool, missing: int
) -> list[Reason]:
    """What makes it No-Go, with every missing mark at the best (`best_case`) or at the worst."""
    found = []
    if critical := [c.id for c, tallies in tallied if _fails_critically(c, tallies, best_case)]:
        found.append(reasons.critical_failed(critical))
    figures = [
        (_AVERAGED[m.name], _average(_case_means_if(tallied, m.name, best_case)), m.threshold)
        for m in rules.metrics
        if m.name in _AVERAGED
    ]
    if rules.gates_on_pass_rate:
        passed = sum(_passes(case, tallies, best_case) for case, tallies in tallied)
        figures.append((ReasonKind.PASS_RATE_LOW, Fraction(passed, len(tallied)), rules.pass_rate))
    for kind, value, threshold in figures:
        if value is not None and value < exact(threshold):
            found.append(reasons.too_low(kind, value, exact(threshold), at_best=missing > 0))
    return found


def _fails_critically(case: Case, tallies: Tallies, best_case: bool) -> bool:
    if case.critical is None:
        return False
    if any(each.has_a_zero_if(best_case) for each in tallies.values()):
        return True
    return RUBRIC not in tallies and any(each.has_a_miss for each in tallies.values())


def _passes(case: Case, tallies: Tallies, best_case: bool) -> bool:
    """By checks and metrics; the rubric decides only for a case that no metric applies to."""
    has_metrics = bool(tallies.keys() - {RUBRIC, CHECKS.name})
    deciding = [each for name, each in tallies.items() if name != RUBRIC or not has_metrics]
    return all(each.passes_if(best_case) for each in deciding) and not _fails_critically(
        case, tallies, best_case
    )


def _result(case: Case, tallies: Tallies, rules: Rules) -> CaseResult:
    means = {name: _float(each.mean) for name, each in tallies.items()}
    scores = [each for each in tallies.values() if each.metric is not CHECKS] or tallies.values()
    at_best, at_worst = _passes(case, tallies, True), _passes(case, tallies, False)
    return CaseResult(
        id=case.id,
        mean=means.get(RUBRIC),
        passed=at_best if at_best == at_worst else None,
        metrics={m.name: means.get(m.name) for m in rules.metrics if m.name != RUBRIC},
        critical_failed=_fails_critically(case, tallies, best_case=True),
        flaky=any(each.is_flaky for each in tallies.values()),
        missing=sum(each.missing for each in scores),
    )


def _lacking_calibration(rules: Rules) -> dict[str, str]:
    needed = [metric.name for metric in needing_calibration(rules.metrics)]
    return {name: why for name, why in rules.standing.uncalibrated.items() if name in needed}


def _caveats(verdict: Verdict, rules: Rules) -> list[Reason]:
    standing, lacking = rules.standing, _lacking_calibration(rules)
    found = [reason for reason in rules.against_baseline if reason.kind in NOTES]
    if lacking and not standing.required:
        found.append(reasons.CALIBRATION_WAIVED)
    if verdict is Verdict.GO:
        if others := [name for name in standing.uncalibrated if name != RUBRIC]:
            found.append(reasons.relied_on_uncalibrated(others))
        if standing.model_labelled:
            found.append(reasons.MODEL_LABELLED)
        if standing.provisional:
            found.append(reasons.PROVISIONAL)
    return found


def _case_means(tallied: Sequence[tuple[Case, Tallies]], name: str) -> list[Fraction]:
    means = [tallies[name].mean for _, tallies in tallied if name in tallies]
    return [mean for mean in means if mean is not None]


def _case_means_if(
    tallied: Sequence[tuple[Case, Tallies]], name: str, best_case: bool
) -> list[Fraction]:
    return [tallies[name].mean_if(best_case) for _, tallies in tallied if name in tallies]


def _average(values: Sequence[Fraction]) -> Fraction | None:
    return sum(values, Fraction(0)) / len(values) if values else None


def _float(value: Fraction | None) -> float | None:
    return None if value is None else float(value)
