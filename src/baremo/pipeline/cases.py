"""Curating the set: candidates are accepted into case files, rejected, or sent out for review."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from baremo.cases.files import would_match
from baremo.cases.load import load_set
from baremo.cases.reader import named
from baremo.cases.review import read_review, with_reference, write_review
from baremo.cases.write import new_file_for, write_cases
from baremo.config.project import Project
from baremo.domain.candidates import Candidate, Status
from baremo.domain.cases import Case
from baremo.domain.errors import InputError
from baremo.domain.progress import stage
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases
from baremo.store.cases import candidates, record
from baremo.store.store import Store


@dataclass(frozen=True)
class Decided:
    """The ids whose status changed, the case files written, and how many candidates still wait."""

    accepted: tuple[str, ...]
    rejected: tuple[str, ...]
    files: tuple[str, ...]
    waiting: int


@dataclass(frozen=True)
class Exported:
    file: str
    cases: int


def with_status(project: Project, status: Status) -> list[Candidate]:
    return candidates(Store(project.store_folder), status)


def waiting(project: Project) -> list[Candidate]:
    return with_status(project, Status.CANDIDATE)


def accept(project: Project, *, ids: Sequence[str], references: bool = True) -> Decided:
    """With `references`, a candidate's logged answer becomes its expected one."""
    chosen = [
        replace(one, case=with_reference(one) if references else one.case, status=Status.ACCEPTED)
        for one in _named(project, ids)
    ]
    return stage("accept", lambda: _settle(project, chosen))


def reject(project: Project, *, ids: Sequence[str]) -> Decided:
    chosen = [replace(one, status=Status.REJECTED) for one in _named(project, ids)]
    return stage("reject", lambda: _settle(project, chosen))


def review(project: Project, *, path: str) -> Decided:
    """Apply the decisions of a sheet that `export` wrote."""
    known = {one.case.id: one for one in candidates(Store(project.store_folder))}
    decided = read_review(Path(path), known)
    if not decided:
        raise InputError(
            f"{path} has no decision.",
            "Write accept or reject in its 'decision' column, and save it.",
        )
    return stage("review", lambda: settle_edited(project, decided))


def settle_edited(project: Project, decided: Sequence[Candidate]) -> Decided:
    """A person may have typed personal data, so the fields that they changed are masked."""
    stored = {one.case.id: with_reference(one) for one in candidates(Store(project.store_folder))}
    decided = [one for one in decided if one.case.id in stored]
    edited = [one.case for one in decided if one.case != stored[one.case.id]]
    safe = {
        case.id: _where_changed(stored[case.id], case, masked)
        for case, masked in zip(edited, mask_cases(Anonymizer.of(project), edited), strict=True)
    }
    return _settle(project, [replace(one, case=safe.get(one.case.id, one.case)) for one in decided])


def _where_changed(old: Case, edited: Case, masked: Case) -> Case:
    """Masking the rest again could take a deliberate typo, or a canary, for a name."""
    names = [f.name for f in fields(Case) if getattr(old, f.name) != getattr(edited, f.name)]
    return replace(old, **{name: getattr(masked, name) for name in names})


def export(project: Project, *, path: str, for_review: bool = False) -> Exported:
    file = Path(path)
    if would_match(project, file):
        raise InputError(
            f"{path} is, or would become, one of the set's own files.",
            "Export to another folder, such as the project's.",
        )
    if for_review:
        proposed = waiting(project)
        write_review(file, proposed)
        return Exported(path, len(proposed))
    cases = load_set(project)
    write_cases(file, cases)
    return Exported(path, len(cases))


def _named(project: Project, ids: Sequence[str]) -> list[Candidate]:
    known = {one.case.id: one for one in candidates(Store(project.store_folder))}
    if unknown := [name for name in ids if name not in known]:
        raise InputError(
            f"There is no candidate '{unknown[0][:60]}', so nothing was changed.",
            "`baremo cases list --candidates` shows their ids.",
        )
    return [known[name] for name in dict.fromkeys(ids)]


def _settle(project: Project, decided: Sequence[Candidate]) -> Decided:
    store = Store(project.store_folder)
    with store.lock():
        in_set = {case.id for case in load_set(project)}
        before = {one.case.id: one.status for one in candidates(store)}
        _refuse_rejecting_the_set(decided, in_set)
        # A candidate that was erased meanwhile stays erased.
        decided = [one for one in decided if one.case.id in before]
        new = [o for o in decided if o.status is Status.ACCEPTED and o.case.id not in in_set]
        files = [new_file_for(project, one.case.id) for one in new]
        # Files first: if the commit is lost, accepting again finds them and only commits.
        for file, one in zip(files, new, strict=True):
            write_cases(file, [one.case])
        changed = [one for one in decided if one.status is not before[one.case.id] or one in new]
        record(store, changed)
    return Decided(
        accepted=tuple(one.case.id for one in changed if one.status is Status.ACCEPTED),
        rejected=tuple(one.case.id for one in changed if one.status is Status.REJECTED),
        files=tuple(named(file, project.root) for file in files),
        waiting=len(waiting(project)),
    )


def _refuse_rejecting_the_set(decided: Sequence[Candidate], in_set: set[str]) -> None:
    for one in decided:
        if one.status is Status.REJECTED and one.case.id in in_set:
            raise InputError(
                f"{one.case.id} is already in the set, so nothing was changed.",
                "Delete it from its case file first.",
            )
