"""Masked bugs enter the set's files and the store together, under the store's lock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from baremo.cases.bugs.merge import KnownBugs, conflicts, merged, supersedes
from baremo.cases.bugs.outcome import Bug, Change
from baremo.cases.bugs.reports import Report
from baremo.cases.files import shown_path
from baremo.cases.load import load_set
from baremo.cases.masked_values import MaskedValue
from baremo.cases.own_files import own_file
from baremo.cases.placeholders import stray_placeholders
from baremo.cases.point import lost_point
from baremo.cases.write import new_file_for, write_cases
from baremo.config.project import Project
from baremo.domain.candidates import Candidate, Status
from baremo.domain.cases import Case
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases
from baremo.scoring.judges.open import open_judge
from baremo.store.store import Store


@dataclass
class _Merged:
    """One case, and what its reports leave to be said."""

    case: Case
    warnings: list[str] = field(default_factory=list)
    masked: list[MaskedValue] = field(default_factory=list)


def enter(
    project: Project,
    store: Store,
    anonymizer: Anonymizer,
    reports: Sequence[Report],
    *,
    even_deleted: bool,
    even_erased: bool,
) -> list[tuple[Case, Bug]]:
    """Each bug once, with its case as the set now has it.

    A bug whose case was deleted from the set, or erased, stays out unless the flags say otherwise.
    One that masking may have left with no point waits in the store, as a candidate.
    """
    if not reports:
        return []
    with store.candidates.editing() as stored:
        before = {case.id: case for case in load_set(project)}
        waiting = {name: o.case for name, o in stored.items() if o.status is Status.CANDIDATE}
        removed = set() if even_deleted else stored.keys() - waiting.keys()
        removed |= set() if even_erased else store.erasures.tombstones().case_ids
        entered = [
            _entered(
                project, anonymizer, one, before.get(one.case.id), is_removed=one.case.id in removed
            )
            for one in _merge(waiting | before, reports)
        ]
        held = [
            Candidate(case)
            for case, bug in entered
            if bug.change is Change.WAITING and case != waiting.get(case.id)
        ]
        unrecorded = [
            case
            for case, bug in entered
            if bug.file or (bug.change is Change.KNOWN and case.id not in stored)
        ]
        # A case that a person has edited since may hold personal data again.
        edited = mask_cases(anonymizer, [c for c in unrecorded if c.id in before])
        new = [case for case in unrecorded if case.id not in before]
        accepted = [Candidate(case, status=Status.ACCEPTED) for case in (*new, *edited)]
        replaced = [
            Candidate(old, status=Status.REJECTED)
            for old in waiting.values()
            if any(case.id != old.id and supersedes(case, old) for case in new)
        ]
        store.candidates.record([*accepted, *held, *replaced])
    return entered


def _merge(before: dict[str, Case], reports: Sequence[Report]) -> list[_Merged]:
    known = KnownBugs(before.values())
    bugs: dict[str, _Merged] = {}
    for report in reports:
        case_id, same = known.identify(report.case)
        case = merged(same, report.case) if same else replace(report.case, id=case_id)
        known.put(case)
        bug = bugs.setdefault(case_id, _Merged(case))
        bug.case, said = case, bug.warnings
        bug.masked += report.masked
        if same and (differing := conflicts(same, report.case)):
            said.append(
                f"This report differs in {' and '.join(differing)}; the case keeps its own."
            )
        if report.guessed and not same:
            said.append("The ticket does not mark the question, so check the case's input.")
    return list(bugs.values())


def _entered(
    project: Project, anonymizer: Anonymizer, one: _Merged, old: Case | None, *, is_removed: bool
) -> tuple[Case, Bug]:
    case, flag = one.case, lost_point(one.case)
    if old is None and is_removed:
        return case, Bug(case.id, case.ticket, Change.REMOVED)
    if old is None and flag:
        bug = Bug(case.id, case.ticket, Change.WAITING, warnings=tuple(one.warnings))
    else:
        case, bug = _write(project, anonymizer, case, old, one.warnings)
    return case, replace(bug, question=case.question, flag=flag, masked=tuple(one.masked))


def _write(
    project: Project, anonymizer: Anonymizer, case: Case, old: Case | None, said: list[str]
) -> tuple[Case, Bug]:
    if case == old:
        return case, Bug(case.id, case.ticket, Change.KNOWN, warnings=tuple(said))
    if old is None:
        file = new_file_for(project, case.id)
    elif own := own_file(project, case.id):
        file = own
    else:
        said = [*said, "It is in a file of your own, so add this report's details there."]
        return old, Bug(old.id, old.ticket, Change.KNOWN, warnings=tuple(said))
    write_cases(file, [case])
    change = Change.UPDATED if old else Change.ADDED
    warnings = (*said, *_weaknesses(project, anonymizer, case))
    return case, Bug(
        case.id, case.ticket, change, shown_path(file, project.root), warnings=warnings
    )


def _weaknesses(project: Project, anonymizer: Anonymizer, case: Case) -> Iterator[str]:
    if not case.all_checks and not project.config.selected_metrics:
        yield "No rubric, metric or check applies to it, so a run will refuse it: add a check."
    elif not (case.expected or case.criteria or case.all_checks):
        yield "Nothing says what a good answer is: give it an expected answer, criteria or a check."
    if refusal := _judges_refusal(project, anonymizer, case):
        yield f"A run will refuse it until its file is mended: {refusal}."
    if stray := stray_placeholders(case):
        yield (
            f"{', '.join(stray)} in its reference or checks is not in its input, so no answer "
            "will hold it. List a public value in `allow` under [privacy]; for a leak, use "
            "`critical: personal_data`."
        )


def _judges_refusal(project: Project, anonymizer: Anonymizer, case: Case) -> str | None:
    judge = open_judge(project, anonymizer)
    refusals = (judge.refuse(case, metric) for metric in project.config.selected_metrics)
    return next(filter(None, refusals), None)
