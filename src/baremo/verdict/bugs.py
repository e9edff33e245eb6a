from collections.abc import Mapping, Sequence
from dataclasses import replace

from baremo.domain.cases import Case, Source
from baremo.domain.runs import Rules
from baremo.domain.verdicts import BugStatus, CaseResult, Outcome


def with_bug_statuses(
    outcome: Outcome, cases: Sequence[Case], rules: Rules, earlier: Mapping[str, BugStatus]
) -> Outcome:
    bugs = {case.id for case in cases if case.source is Source.BUG}
    results = tuple(
        replace(result, bug=_status(result, rules, earlier.get(result.id, BugStatus.OPEN)))
        if result.id in bugs
        else result
        for result in outcome.cases
    )
    return replace(outcome, cases=results)


def _status(result: CaseResult, rules: Rules, earlier: BugStatus) -> BugStatus:
    # Beside metrics, `passed` leaves the rubric out, so it does not tell if the rubric is missing.
    if result.passed is not False and result.missing:
        return earlier
    if not rules.is_failing(result):
        return BugStatus.FIXED
    return BugStatus.OPEN if earlier is BugStatus.OPEN else BugStatus.REOPENED
