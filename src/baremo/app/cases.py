"""Curating the set: candidates are accepted into case files, rejected, or sent out for review."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from baremo.cases.decisions import Decided, named_candidates, settle, settle_edited
from baremo.cases.files import would_match
from baremo.cases.load import load_set
from baremo.cases.review import read_review, with_reference, write_review
from baremo.cases.write import write_cases
from baremo.config.project import Project
from baremo.domain.candidates import Candidate, Status
from baremo.domain.errors import InputError
from baremo.domain.progress import stage
from baremo.store.store import Store

__all__ = [
    "Decided",
    "Exported",
    "accept",
    "export",
    "reject",
    "review",
    "settle_edited",
    "waiting",
    "with_status",
]


@dataclass(frozen=True)
class Exported:
    file: str
    cases: int


def with_status(project: Project, status: Status) -> list[Candidate]:
    return Store(project.store_folder).candidates.all(status)


def waiting(project: Project) -> list[Candidate]:
    return with_status(project, Status.CANDIDATE)


def accept(
    project: Project, *, ids: Sequence[str], references: bool = True, seen: bool = True
) -> Decided:
    """With `references`, a candidate's logged answer becomes its expected one.

    Unless a person has `seen` each of them, a flagged one keeps waiting.
    """
    chosen = [
        replace(one, case=with_reference(one) if references else one.case, status=Status.ACCEPTED)
        for one in named_candidates(project, ids)
    ]
    return stage("accept", lambda: settle(project, chosen, () if seen else ids))


def reject(project: Project, *, ids: Sequence[str]) -> Decided:
    chosen = [replace(one, status=Status.REJECTED) for one in named_candidates(project, ids)]
    return stage("reject", lambda: settle(project, chosen))


def review(project: Project, *, path: str) -> Decided:
    """Apply the decisions of a sheet that `export` wrote."""
    known = {one.case.id: one for one in Store(project.store_folder).candidates.all()}
    decided = read_review(Path(path), known)
    if not decided:
        raise InputError(
            f"{path} has no decision.",
            "Write accept or reject in its 'decision' column, and save it.",
        )
    return stage("review", lambda: settle_edited(project, decided))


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
