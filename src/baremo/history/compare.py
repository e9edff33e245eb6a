"""Two runs, case by case."""

from collections.abc import Sequence
from typing import Any

from baremo.domain.cases import Source
from baremo.domain.comparisons import Comparison, MetricComparison, Move, RunLabel
from baremo.domain.metrics import G_EVAL, RUBRIC
from baremo.domain.runs import Run
from baremo.history.changes import changes
from baremo.history.moves import compare_case
from baremo.history.regression import MarkPair, compare_metric, significance_levels
from baremo.verdict.case_records import CaseRecord, case_records_under
from baremo.verdict.scores import CHECKS

Pairs = Sequence[tuple[CaseRecord, CaseRecord]]
_ORDER = {move: place for place, move in enumerate(Move)}


def compare(before: Run, after: Run) -> Comparison:
    """Only cases that both runs asked in the same words, and judged alike, are compared."""
    old, new = records_of(before, after)
    shared = [(old[name], new[name]) for name in new if name in old]
    edited = {b.case.id for a, b in shared if a.case.fingerprint != b.case.fingerprint}
    common = [(a, b) for a, b in shared if b.case.id not in edited]
    marks = _marks_by_metric(after, common)
    found = changes(before, after)
    incomparable = [change.what for change in found if change.what in ("judge", "rubric")]
    if before.outcome.was_stopped or after.outcome.was_stopped:
        incomparable.append("stopped")
    elif not marks:
        incomparable.append("cases")
    cases = [compare_case(a, b, next(iter(marks), RUBRIC)) for a, b in common]
    cases.sort(key=lambda c: (_ORDER[c.move], not c.critical, c.difference or 0, c.id))
    return Comparison(
        before=_label(before),
        after=_label(after),
        changes=found,
        incomparable=tuple(incomparable),
        metrics=() if incomparable else _tested(marks),
        cases=tuple(cases),
        added=tuple(name for name in new if name not in old),
        removed=tuple(name for name in old if name not in new),
        edited=tuple(sorted(edited)),
        reopened_bugs=() if incomparable else _reopened(shared),
        undecided_bugs=() if incomparable else _perhaps_reopened(shared),
        repeats=min((len(record.answers) for record in new.values()), default=0),
    )


def comparison_document(comparison: Comparison) -> dict[str, Any]:
    """What `compare --json` prints. The figures at the top are those of the leading metric."""
    figures = ("metric", "difference", "interval", "p_value", "detectable_drop")
    lists = ("changes", "metrics", "added", "removed", "edited", "reopened_bugs", "cases")
    return {
        "before": comparison.before,
        "after": comparison.after,
        "changed": comparison.changed,
        "incomparable": comparison.incomparable,
        "regressed": comparison.regressed,
        "undecided": comparison.undecided,
        **{name: getattr(comparison.lead, name, None) for name in figures},
        **{name: getattr(comparison, name) for name in lists},
    }


def records_of(before: Run, after: Run) -> tuple[dict[str, CaseRecord], dict[str, CaseRecord]]:
    """Both runs' cases under the later thresholds, so that a moved threshold breaks no case."""
    old, new = before.rules.metrics, after.rules.metrics
    same_metrics = {metric.name for metric in old} == {metric.name for metric in new}
    return case_records_under(new if same_metrics else old, before), case_records_under(new, after)


def _marks_by_metric(run: Run, common: Pairs) -> dict[str, list[MarkPair]]:
    """The leading metric first. Checks are one too, where no rubric counts them as 0."""
    names = sorted(
        (metric.name for metric in run.rules.metrics), key=lambda n: (n != RUBRIC, n != G_EVAL)
    )
    marks: dict[str, list[MarkPair]] = {}
    for name in names if RUBRIC in names else [*names, CHECKS.name]:
        for before, after in common:
            if name in before.scores and name in after.scores:
                marks.setdefault(name, []).append((before.scores[name], after.scores[name]))
    return marks


def _tested(marks: dict[str, list[MarkPair]]) -> tuple[MetricComparison, ...]:
    levels = significance_levels(list(marks))
    return tuple(map(compare_metric, marks, marks.values(), levels))


def _reopened(shared: Pairs) -> tuple[str, ...]:
    return tuple(
        after.case.id
        for before, after in shared
        if after.case.source is Source.BUG and before.result.passed and after.result.failed
    )


def _perhaps_reopened(shared: Pairs) -> tuple[str, ...]:
    return tuple(
        after.case.id
        for before, after in shared
        if after.case.source is Source.BUG
        and (before.result.passed, after.result.passed)
        in ((True, None), (None, None), (None, False))
    )


def _label(run: Run) -> RunLabel:
    verdict, partial = run.outcome.verdict, run.rules.partial
    return RunLabel(run.run_id, run.started_at, verdict, run.branch, run.git_commit, partial)
