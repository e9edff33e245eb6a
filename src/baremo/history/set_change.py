"""What left the set, or was reworded, since a baseline. Neither can show as a regression."""

import difflib
from collections.abc import Mapping, Sequence

from baremo.domain.cases import Case, Source
from baremo.domain.comparisons import Comparison
from baremo.domain.text import counted, short_list
from baremo.domain.verdicts import Reason, ReasonKind
from baremo.verdict.case_records import CaseRecord

Records = Mapping[str, CaseRecord]
_MOST_NAMED = 50
_SAYS = {
    ReasonKind.CASES_LEFT: "{counted} left the set since the baseline: {cases}.",
    ReasonKind.CASES_REWORDED: "{counted} had the wording or expectations changed: {cases}.",
    ReasonKind.CRITICAL_LEFT: "The set has lost {counted} marked as critical or as a bug: {cases}.",
    ReasonKind.REWORDED_FAILS: "{counted} held in the baseline and, reworded, did not: {cases}.",
}
ACCEPTED = Reason(
    ReasonKind.SET_CHANGE_ACCEPTED, "The change of the set was accepted with --accept-set-change."
)


def notes(comparison: Comparison) -> list[Reason]:
    return [
        *_naming(ReasonKind.CASES_LEFT, comparison.removed),
        *_naming(ReasonKind.CASES_REWORDED, comparison.edited),
    ]


def doubts(comparison: Comparison, old: Records, new: Records) -> list[Reason]:
    left = comparison.removed
    lost = [name for name in left if _guards(old[name].case)]
    lost += [
        name for name in comparison.edited if _guards(old[name].case) - _guards(new[name].case)
    ]
    broke = [
        name
        for name in comparison.edited
        if old[name].result.passed and not new[name].result.passed
    ]
    found = _naming(ReasonKind.CRITICAL_LEFT, lost)
    if 5 * len(left) > len(old):
        found.append(_many_left(len(left), len(old)))
    else:
        broke += _reworded_under_another_id(comparison, old, new)
    return found + _naming(ReasonKind.REWORDED_FAILS, broke)


def _reworded_under_another_id(comparison: Comparison, old: Records, new: Records) -> list[str]:
    """A case with no id of its own gets one from its words, so rewording it changes that too."""
    held = [
        old[name].case.question.casefold() for name in comparison.removed if old[name].result.passed
    ]
    failing = (new[name].case for name in comparison.added if not new[name].result.passed)
    return [c.id for c in failing if difflib.get_close_matches(c.question.casefold(), held, n=1)]


def _guards(case: Case) -> set[str]:
    marks = {"critical": case.critical is not None, "bug": case.source is Source.BUG}
    return {name for name, marked in marks.items() if marked}


def _many_left(left: int, of: int) -> Reason:
    text = f"Over a fifth of the baseline's cases left the set: {left:,} of {of:,}."
    return Reason(ReasonKind.MANY_LEFT, text, {"count": str(left), "total": str(of)})


def _naming(kind: ReasonKind, ids: Sequence[str]) -> list[Reason]:
    cases = short_list(ids, _MOST_NAMED)
    text = _SAYS[kind].format(counted=counted(len(ids), "case"), cases=cases)
    return [Reason(kind, text, {"count": str(len(ids)), "cases": cases})] if ids else []
