"""Accepting and rejecting candidates, in the set's files and the store together."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace

from baremo.cases.files import shown_path
from baremo.cases.load import load_set
from baremo.cases.masked_values import masked_values
from baremo.cases.placeholders import stray_placeholders
from baremo.cases.point import lost_point
from baremo.cases.review import with_reference
from baremo.cases.write import new_file_for, write_cases
from baremo.config.project import Project
from baremo.domain.candidates import Candidate, Status
from baremo.domain.cases import Case
from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases
from baremo.store.store import Store


@dataclass(frozen=True)
class Decided:
    """The ids whose status changed, the case files written, and how many candidates still wait.

    `flagged` are those that were to be accepted and still wait, since nobody has seen their flag.
    """

    accepted: tuple[str, ...]
    rejected: tuple[str, ...]
    files: tuple[str, ...]
    waiting: int
    flagged: tuple[str, ...] = ()


def named_candidates(project: Project, ids: Sequence[str]) -> list[Candidate]:
    known = {one.case.id: one for one in Store(project.store_folder).candidates.all()}
    if unknown := [name for name in ids if name not in known]:
        raise InputError(
            f"There is no candidate '{unknown[0][:60]}', so nothing was changed.",
            "`baremo cases list --candidates` shows their ids.",
        )
    return [known[name] for name in dict.fromkeys(ids)]


def settle(project: Project, decided: Sequence[Candidate], unseen: Collection[str] = ()) -> Decided:
    """Of the `unseen` ids, one that masking has left with no point is not accepted."""
    store = Store(project.store_folder)
    accepted = (one.case for one in decided if one.status is Status.ACCEPTED)
    flags = {case.id: flag for case in accepted if (flag := lost_point(case))}
    held = tuple(case_id for case_id in flags if case_id in unseen)
    decided = [one for one in decided if one.case.id not in held]
    with store.candidates.editing() as stored:
        in_set = {case.id for case in load_set(project)}
        before = {case_id: one.status for case_id, one in stored.items()}
        _refuse_rejecting_the_set(decided, in_set)
        # A candidate that was erased meanwhile stays erased.
        decided = [one for one in decided if one.case.id in before]
        new = [o for o in decided if o.status is Status.ACCEPTED and o.case.id not in in_set]
        files = [new_file_for(project, one.case.id) for one in new]
        # Files first: if the commit is lost, accepting again finds them and only commits.
        for file, one in zip(files, new, strict=True):
            write_cases(file, [one.case])
        changed = [one for one in decided if one.status is not before[one.case.id] or one in new]
        store.candidates.record(changed)
    for case in (one.case for one in new if one.case.id in flags):
        notice(f"{case.id} is accepted in spite of its flag: {flags[case.id]}")
    return Decided(
        accepted=tuple(one.case.id for one in changed if one.status is Status.ACCEPTED),
        rejected=tuple(one.case.id for one in changed if one.status is Status.REJECTED),
        files=tuple(shown_path(file, project.root) for file in files),
        waiting=len(store.candidates.all(Status.CANDIDATE)),
        flagged=held,
    )


def _refuse_rejecting_the_set(decided: Sequence[Candidate], in_set: Collection[str]) -> None:
    for one in decided:
        if one.status is Status.REJECTED and one.case.id in in_set:
            raise InputError(
                f"{one.case.id} is already in the set, so nothing was changed.",
                "Delete it from its case file first.",
            )


def settle_edited(project: Project, decided: Sequence[Candidate]) -> Decided:
    """A person may have typed personal data, so the fields that they changed are masked."""
    stored = {
        one.case.id: with_reference(one) for one in Store(project.store_folder).candidates.all()
    }
    decided = [one for one in decided if one.case.id in stored]
    edited = [one.case for one in decided if one.case != stored[one.case.id]]
    _tell_of_late_edits(project, edited)
    safe = {
        case.id: _where_changed(stored[case.id], case, masked)
        for case, masked in zip(edited, mask_cases(Anonymizer.of(project), edited), strict=True)
    }
    # Whoever typed these has not seen what masking made of them.
    remasked = [case.id for case in edited if safe[case.id] != case]
    settled = settle(
        project, [replace(one, case=safe.get(one.case.id, one.case)) for one in decided], remasked
    )
    for case in (case for case in edited if case.id in remasked):
        masked = ", ".join(map(str, masked_values(case, safe[case.id])))
        notice(
            f"What you typed for {case.id} was masked: {masked}. If that is no personal data, "
            "list it in `allow` under [privacy]"
            + (" and review it again." if case.id in settled.flagged else " and mend its file.")
        )
    for case in (safe[case_id] for case_id in settled.accepted if case_id in safe):
        if stray := stray_placeholders(case):
            notice(f"{case.id} still expects {', '.join(stray)}, which no answer will hold.")
    return settled


def _tell_of_late_edits(project: Project, edited: Sequence[Case]) -> None:
    """A sheet that is applied again changes no case of the set, whose file may have been edited."""
    in_set = {case.id: case for case in load_set(project)} if edited else {}
    for case in edited:
        if in_set.get(case.id, case) != case:
            notice(f"{case.id} is already in the set, so make any change to it in its case file.")


def _where_changed(old: Case, edited: Case, masked: Case) -> Case:
    """Masking the rest again could take a deliberate typo, or a canary, for a name."""
    names = [f.name for f in fields(Case) if getattr(old, f.name) != getattr(edited, f.name)]
    return replace(old, **{name: getattr(masked, name) for name in names})
