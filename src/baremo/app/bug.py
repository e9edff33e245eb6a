"""Escaped bugs become regression cases, in the set's files and in the store."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from baremo.app.bug_proof import prove
from baremo.cases.bugs.batch import read_files, read_inbox
from baremo.cases.bugs.entry import enter
from baremo.cases.bugs.inbox import Inbox
from baremo.cases.bugs.outcome import Bug, Change, with_proof
from baremo.cases.bugs.reports import bug_case
from baremo.cases.masked_values import MaskedValue, masked_values
from baremo.cases.write import write_cases
from baremo.config.project import Project
from baremo.domain.errors import InputError
from baremo.domain.progress import stage
from baremo.formats.rows import Row
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases
from baremo.store.store import Store


@dataclass(frozen=True)
class Bugs:
    """`not_bugs` counts the tracker's other items, such as pull requests and stories."""

    bugs: tuple[Bug, ...]
    not_bugs: int

    @property
    def added(self) -> int:
        return sum(bug.change is Change.ADDED for bug in self.bugs)

    @property
    def waiting(self) -> int:
        return sum(bug.change is Change.WAITING for bug in self.bugs)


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
    on_masked: Callable[[Sequence[MaskedValue]], None] = lambda values: None,
) -> Path:
    """Mask one bug into a file for `add_bugs`, so that a flow is given a path and no text."""
    given = {"input": input, "expected": expected, "bad_answer": answer, "ticket": ticket}
    given |= {"critical": critical, "criteria": criteria}
    cells = {name: _encodable(text) for name, text in given.items() if text is not None}
    case = bug_case(Row("The bug", {**cells, "checks": list(map(_encodable, checks))}))
    Store(project.store_folder).create()
    path = _drafts(project) / f"{secrets.token_hex(8)}.json"
    (masked,) = mask_cases(Anonymizer.of(project), [case])
    write_cases(path, [masked])
    on_masked(masked_values(case, masked))
    return path


def add_bugs(project: Project, *, paths: Sequence[str] = ()) -> Bugs:
    """Add the bugs in these files, or else those of the inbox's new files."""
    store, anonymizer = Store(project.store_folder), Anonymizer.of(project)
    inbox, files = Inbox(project, store.inbox), [Path(path) for path in paths]
    drafts = [file for file in files if file.resolve().parent == _drafts(project).resolve()]
    batch = stage(
        "read and anonymize",
        lambda: read_files(files, anonymizer) if files else read_inbox(inbox, anonymizer),
    )
    entered = stage(
        "add to the set",
        lambda: enter(project, batch.reports, even_deleted=bool(files), even_erased=bool(drafts)),
    )
    for key in batch.inbox_keys:
        inbox.mark_done(key)
    for draft in drafts:
        draft.unlink(missing_ok=True)
    batch.raise_faults()
    untouched = (Change.REMOVED, Change.WAITING, *(() if files else (Change.KNOWN,)))
    tried = [case for case, bug in entered if bug.change not in untouched]
    proofs = stage("try the bad answers", lambda: prove(project, anonymizer, tried))
    return Bugs(tuple(with_proof(bug, proofs.get(bug.id)) for _, bug in entered), batch.not_bugs)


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
