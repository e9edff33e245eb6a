"""Escaped bugs become regression cases, in the set's files and in the store."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from baremo.cases.bugs.reports import Report, bug_case, read_reports
from baremo.cases.write import write_cases
from baremo.config.project import Project
from baremo.domain.errors import InputError
from baremo.domain.progress import stage
from baremo.pipeline.bug_entry import Bug, Change, enter
from baremo.pipeline.bug_inbox import Inbox
from baremo.pipeline.bug_proof import Proof, prove
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases
from baremo.store.store import Store
from baremo.tables.rows import Row


@dataclass(frozen=True)
class Bugs:
    """`not_bugs` counts the tracker's other items, such as pull requests and stories."""

    bugs: tuple[Bug, ...]
    not_bugs: int

    @property
    def added(self) -> int:
        return sum(bug.change is Change.ADDED for bug in self.bugs)


@dataclass
class _Batch:
    reports: list[Report] = field(default_factory=list)
    not_bugs: int = 0
    inbox_keys: list[str] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)

    def read(self, path: Path, where: str, anonymizer: Anonymizer) -> None:
        reports, others = read_reports(path, where)
        masked = mask_cases(anonymizer, [report.case for report in reports])
        self.reports += [replace(r, case=case) for r, case in zip(reports, masked, strict=True)]
        self.not_bugs += others


def draft_bug(
    project: Project,
    *,
    input: str,
    expected: str | None = None,
    answer: str | None = None,
    ticket: str | None = None,
    critical: str | None = None,
    criteria: str | None = None,
    checks: Sequence[str] = (),
) -> Path:
    """Mask one bug into a file for `add_bugs`, so that a flow is given a path and no text."""
    given = {"input": input, "expected": expected, "bad_answer": answer, "ticket": ticket}
    given |= {"critical": critical, "criteria": criteria}
    cells = {name: _encodable(text) for name, text in given.items() if text is not None}
    case = bug_case(Row("The bug", {**cells, "checks": list(map(_encodable, checks))}))
    Store(project.store_folder).create()
    path = _drafts(project) / f"{secrets.token_hex(8)}.json"
    write_cases(path, mask_cases(Anonymizer.of(project), [case]))
    return path


def add_bugs(project: Project, *, paths: Sequence[str] = ()) -> Bugs:
    """Add the bugs in these files, or else those of the inbox's new files."""
    store, anonymizer = Store(project.store_folder), Anonymizer.of(project)
    inbox, files = Inbox(project, store), [Path(path) for path in paths]
    drafts = [file for file in files if file.resolve().parent == _drafts(project).resolve()]
    batch = stage(
        "read and anonymize",
        lambda: _read_files(files, anonymizer) if files else _read_inbox(inbox, anonymizer),
    )
    entered = stage(
        "add to the set",
        lambda: enter(project, batch.reports, even_deleted=bool(files), even_erased=bool(drafts)),
    )
    for key in batch.inbox_keys:
        inbox.mark_done(key)
    for draft in drafts:
        draft.unlink(missing_ok=True)
    if batch.faults:
        raise _inbox_fault(batch)
    untouched = (Change.REMOVED,) if files else (Change.REMOVED, Change.KNOWN)
    tried = [case for case, bug in entered if bug.change not in untouched]
    proofs = stage("try the bad answers", lambda: prove(project, anonymizer, tried))
    return Bugs(tuple(_with_proof(bug, proofs.get(bug.id)) for _, bug in entered), batch.not_bugs)


def _with_proof(bug: Bug, proof: Proof | None) -> Bug:
    if proof is None or proof.fails:
        return replace(bug, proof=proof)
    why = proof.why.rstrip(".")
    warning = (
        f"It could not be tried on its bad answer: {why}."
        if proof.fails is None
        else f"It does not fail on its bad answer ({why}), and a regression test that never "
        "failed proves nothing. Give it a check, criteria or an expected answer that catches it."
    )
    return replace(bug, proof=proof, warnings=(*bug.warnings, warning))


def _drafts(project: Project) -> Path:
    return project.store_folder / "drafts"


def _encodable(text: str) -> str:
    """An argument in another encoding than the terminal's arrives with surrogates in it."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(
            "The bug's text is not in the terminal's encoding.",
            "Set the terminal to UTF-8, or put the bug in a file: `baremo bug FILE`.",
        ) from None
    return text


def _read_files(files: Sequence[Path], anonymizer: Anonymizer) -> _Batch:
    batch = _Batch()
    for file in files:
        batch.read(file, anonymizer.mask_identifiers(file.name), anonymizer)
    return batch


def _read_inbox(inbox: Inbox, anonymizer: Anonymizer) -> _Batch:
    batch, done = _Batch(), inbox.done()
    for file in inbox.files():
        try:
            if (key := inbox.key(file)) not in done:
                batch.read(file, anonymizer.mask(file.name), anonymizer)
                batch.inbox_keys.append(key)
        except InputError as fault:
            batch.faults.append(InputError(anonymizer.mask_identifiers(fault.cause), fault.remedy))
    return batch


def _inbox_fault(batch: _Batch) -> InputError:
    causes = "\n".join(fault.cause for fault in batch.faults)
    rest = " The inbox's other files were added." if batch.reports else ""
    return InputError(causes, batch.faults[0].remedy + rest)
