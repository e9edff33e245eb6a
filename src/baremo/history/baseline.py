"""Decides a run against its baseline: regressions, reopened bugs and changes to the set."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from baremo.domain.cases import Case, Source
from baremo.domain.comparisons import Comparison, MetricComparison
from baremo.domain.runs import Run
from baremo.domain.text import counted, one_line, short_list
from baremo.domain.verdicts import UNDECIDED, BugStatus, Reason, ReasonKind
from baremo.history.changes import IN_SCORING, changes
from baremo.history.compare import comparable_records, compare
from baremo.verdict.case_records import CaseRecord
from baremo.verdict.decide import decide

_WHY_INCOMPARABLE = {
    "judge": "it was scored by another judge",
    "rubric": "it was scored on another rubric",
    "code": "the code of your own checks or metrics has changed since",
    "cases": "it has no scored case in common with this run",
    "stopped": "one of the two runs was stopped",
    "partial": "it covered only part of the set",
    "replaced": "most of its cases have been edited or replaced",
    "missing": "missing scores could hide a regression or a reopened bug",
    "reused": "scores fell, but the judge gave each only once, so that may be its own noise",
}
Records = Mapping[str, CaseRecord]
_MOST_NAMED = 50
_SET_CHANGE_TEXTS = {
    ReasonKind.CASES_LEFT: "{counted} left the set since the baseline: {cases}.",
    ReasonKind.CASES_REWORDED: "{counted} had the wording or expectations changed: {cases}.",
    ReasonKind.CRITICAL_LEFT: "The set has lost {counted} marked as critical or as a bug: {cases}.",
    ReasonKind.REWORDED_FAILS: "{counted} held in the baseline and, reworded, did not: {cases}.",
}
_SET_CHANGE_ACCEPTED = Reason(
    ReasonKind.SET_CHANGE_ACCEPTED, "The change of the set was accepted with --accept-set-change."
)


def decide_run(run: Run, baseline: Run | None, earlier_bugs: Mapping[str, BugStatus]) -> Run:
    """The run with its outcome, which takes the baseline into account if there is one."""
    if baseline:
        run = replace(run, outcome=UNDECIDED)  # a rescored or overruled run comes with its old one
        rules = replace(run.rules, against_baseline=held_against(baseline, run))
        run = replace(run, rules=rules, baseline=baseline.run_id)
    return replace(run, outcome=decide(run.cases, run.answers, run.rules, earlier_bugs))


def held_against(baseline: Run, run: Run) -> tuple[Reason, ...]:
    """The failures, doubts and notes that a comparison raises. `run` needs no outcome yet."""
    comparison = compare(baseline, run)
    found = [*_regressions(comparison), *_doubts(baseline, comparison)]
    if not run.rules.partial:
        found += _set_notes(comparison)
    about_the_set = [] if run.rules.partial else _set_doubts(baseline, run, comparison)
    if about_the_set and run.rules.accepts_set_change:
        about_the_set = [_SET_CHANGE_ACCEPTED]
    return (*found, *about_the_set)


def can_be_compared(baseline: Run, run: Run) -> bool:
    return not any(change.what in IN_SCORING for change in changes(baseline, run))


def without_baseline(baseline: str, *, held_back: bool) -> Reason:
    """For a rescoring whose baseline the history lacks, or has under another judge or rubric."""
    kind = ReasonKind.BASELINE_NEEDED if held_back else ReasonKind.BASELINE_DROPPED
    text = (
        f"This rescoring has no baseline: the history lacks run {baseline}, whole and under this "
        f"judge and rubric.{' That baseline kept the run from Go.' * held_back}"
    )
    return Reason(kind, text, {"baseline": baseline})


def _doubts(baseline: Run, comparison: Comparison) -> Iterator[Reason]:
    if differences := [why for why in comparison.incomparable if why != "cases"]:
        yield _incomparable(baseline, differences[0])
    elif comparison.undecided:
        yield _incomparable(baseline, "reused" if comparison.hangs_on_reused else "missing")
    elif baseline.rules.partial:
        yield _incomparable(baseline, "partial")
    elif comparison.incomparable and not _set_differs(comparison):
        yield _incomparable(baseline, "cases")
    elif (
        not all(r.is_about_the_set for r in baseline.rules.held_back_by) and not comparison.improved
    ):
        yield _held_back(baseline, "scores")


def _set_doubts(baseline: Run, run: Run, comparison: Comparison) -> list[Reason]:
    """The doubts that --accept-set-change lifts."""
    found = []
    if comparison.incomparable == ("cases",) and _set_differs(comparison):
        found.append(_incomparable(baseline, "cases"))
    elif 2 * len(comparison.cases) < min(len(baseline.cases), len(run.cases)):
        found.append(_incomparable(baseline, "replaced"))
    if any(reason.is_about_the_set for reason in baseline.rules.held_back_by) and not (
        comparison.added or comparison.edited or comparison.improved
    ):
        found.append(_held_back(baseline, "set"))
    if _set_differs(comparison):
        found += _lost_coverage(comparison, *comparable_records(baseline, run))
    return found


def _set_differs(comparison: Comparison) -> bool:
    return bool(comparison.removed or comparison.edited)


def _held_back(baseline: Run, why: str) -> Reason:
    return Reason(
        ReasonKind.BASELINE_HELD_BACK,
        "The baseline was itself kept from Go by its own baseline, and no case is better now.",
        {"why": why, "baseline": baseline.run_id},
    )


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
        f"The baseline cannot be compared with this run: {_WHY_INCOMPARABLE[why]}.",
        {"why": why, "baseline": baseline.run_id},
    )


def _set_notes(comparison: Comparison) -> list[Reason]:
    return [
        *_reason_naming(ReasonKind.CASES_LEFT, comparison.removed),
        *_reason_naming(ReasonKind.CASES_REWORDED, comparison.edited),
    ]


def _lost_coverage(comparison: Comparison, old: Records, new: Records) -> list[Reason]:
    """Removed or reworded cases that could hide a failure, since they are not compared."""
    left = comparison.removed
    lost = [name for name in left if _protections(old[name].case)]
    lost += [
        name
        for name in comparison.edited
        if _protections(old[name].case) - _protections(new[name].case)
    ]
    broke = [
        name
        for name in comparison.edited
        if old[name].meets_every_threshold and not new[name].meets_every_threshold
    ]
    found = _reason_naming(ReasonKind.CRITICAL_LEFT, lost)
    if 5 * len(left) > len(old):
        found.append(_many_left(len(left), len(old)))
    else:
        broke += _reworded_under_another_id(comparison, old, new)
    return found + _reason_naming(ReasonKind.REWORDED_FAILS, broke)


def _reworded_under_another_id(comparison: Comparison, old: Records, new: Records) -> list[str]:
    """A case with no id of its own gets one from its words, so rewording it changes that too."""
    passed = [
        old[name].case.question.casefold()
        for name in comparison.removed
        if old[name].meets_every_threshold
    ]
    failing = (new[name].case for name in comparison.added if not new[name].meets_every_threshold)
    return [c.id for c in failing if difflib.get_close_matches(c.question.casefold(), passed, n=1)]


def _protections(case: Case) -> set[str]:
    flags = {"critical": case.critical is not None, "bug": case.source is Source.BUG}
    return {name for name, is_set in flags.items() if is_set}


def _many_left(left: int, of: int) -> Reason:
    text = f"Over a fifth of the baseline's cases left the set: {left:,} of {of:,}."
    return Reason(ReasonKind.MANY_LEFT, text, {"count": str(left), "total": str(of)})


def _reason_naming(kind: ReasonKind, ids: Sequence[str]) -> list[Reason]:
    cases = short_list(ids, _MOST_NAMED)
    text = _SET_CHANGE_TEXTS[kind].format(counted=counted(len(ids), "case"), cases=cases)
    return [Reason(kind, text, {"count": str(len(ids)), "cases": cases})] if ids else []
