"""`baremo ingest --reread`: the stored questions of these logs, masked as they would be today."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from baremo.app.logs.ingest import log_sources
from baremo.cases.load import load_set
from baremo.config.project import Project
from baremo.domain.candidates import Candidate, Status
from baremo.domain.errors import InputError, StoreError
from baremo.domain.progress import stage
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest.logs import Log, identify
from baremo.stages.ingest.report import shown_name, unreadable
from baremo.stages.ingest.reread.cases import question_links, reworded
from baremo.stages.ingest.reread.reading import Place, Reread, reread_log
from baremo.stages.ingest.reread.remasking import Rewording, remasked, rewritten
from baremo.stages.ingest.saving import Snapshot
from baremo.stages.ingest.sources import LogSource
from baremo.stages.ingest.validation import validate
from baremo.store.store import Store
from baremo.store.tables.questions import QUESTION_COUNTS


@dataclass(frozen=True, slots=True)
class RereadLog:
    """Records are those read before and found again, those never read, and those now gone.

    `unmatched` counts the stored rows that were not found in it, and stay as they were.
    """

    name: str
    records: int
    new_records: int
    missing_records: int
    unmatched: int


@dataclass(frozen=True, slots=True)
class OutdatedCase:
    """A case of the set, with the question and the answer that its log gives now."""

    id: str
    question: str
    answer: str | None


@dataclass(frozen=True, slots=True)
class RereadResult:
    """`questions` counts the distinct ones that changed; `candidates`, waiting ones that did."""

    questions: int
    logs: tuple[RereadLog, ...]
    candidates: tuple[str, ...]
    outdated: tuple[OutdatedCase, ...]


def reread(project: Project, *, paths: Sequence[str] = ()) -> RereadResult:
    sources, anonymizer = log_sources(project, paths), Anonymizer.of(project)
    before = Snapshot.of(Store(project.store_folder))
    if not before.commits:
        raise _never_read("No log has been ingested")
    in_set = {case.id for case in load_set(project)}
    stored = before.store.questions.stored_counts(before.commits)
    logs = _known_logs(project, sources, before)
    read = stage(
        "read", lambda: [reread_log(log, before, stored, project.config.ingest) for log in logs]
    )
    reports = _reports(logs, read, anonymizer.without_model())
    changed = stage("anonymize", lambda: remasked(read, stored, anonymizer))
    if not changed:
        return RereadResult(0, reports, (), ())
    rows = QUESTION_COUNTS.frame([one.new for one in changed.values()])
    stage("validate", lambda: validate(rows, anonymizer))
    affected = stage("store", lambda: _save(before, stored, changed))
    return RereadResult(
        questions=rows["question_id"].n_unique(),
        logs=reports,
        candidates=tuple(one.case.id for one in affected if one.status is Status.CANDIDATE),
        outdated=tuple(
            OutdatedCase(one.case.id, one.case.question, one.proposed)
            for one in affected
            if one.case.id in in_set
        ),
    )


def _known_logs(project: Project, sources: Sequence[LogSource], before: Snapshot) -> list[Log]:
    """A file whose first lines were deleted since is known by the lines that it has left."""
    store = before.store
    known = store.questions.heads(before.commits)
    logs: dict[str, Log] = {}
    for log in identify(sources, known, project.config.ingest, store):
        key = (
            log.key
            if log.key in known
            else store.questions.log_holding(before.commits, log.head) or log.key
        )
        logs.setdefault(key, Log(key)).copies.extend(log.copies)
    return list(logs.values())


def _reports(
    logs: Sequence[Log], read: Sequence[Reread], anonymizer: Anonymizer
) -> tuple[RereadLog, ...]:
    """Raises the error of a log that cannot be read, or that was named and never ingested."""
    reports = []
    for log, one in zip(logs, read, strict=True):
        names = ", ".join(shown_name(copy.source, anonymizer) for copy in log.copies)
        for copy, reading in zip(log.copies, one.readings, strict=True):
            if reading.fault and (copy.source.named or one.rows):
                raise unreadable(copy.source, reading.fault, anonymizer)
            if copy.source.named and not one.records:
                raise _never_read(f"No line of {names} has been ingested")
        reports.append(
            RereadLog(names, one.records, one.new, one.missing, one.rows - len(one.found))
        )
    return tuple(reports)


def _never_read(cause: str) -> InputError:
    return InputError(
        f"{cause}, so there is nothing to read again.",
        "Leave out --reread to add its questions. If it was ingested, give it in the same format "
        "and with the same [ingest.fields].",
    )


def _save(
    before: Snapshot, stored: Mapping[int, pl.DataFrame], changed: Mapping[Place, Rewording]
) -> list[Candidate]:
    """The candidates in their new words. Cut short, it is finished by doing it again."""
    store, frames = before.store, rewritten(stored, changed)
    commits = [commit for commit in before.commits if commit.number in frames]
    with store.questions.rewriting():
        now = store.questions.stored_counts(commits)
        if store.erasures.tombstones() != before.erased or not all(
            now[n].equals(stored[n]) for n in now
        ):
            raise StoreError(
                "Another command changed these questions meanwhile, so this one changed nothing.",
                "Run it again.",
            )
        known = store.candidates.case_questions()
        store.candidates.link_questions(question_links(known, changed.values()) - known)
        affected = list(reworded(store.candidates.all(), changed.values()))
        store.candidates.record([one for one in affected if one.status is Status.CANDIDATE])
        is_erased = pl.col("question_id").is_in(list(before.erased.question_ids))
        for commit in commits:
            store.questions.replace_counts(commit, frames[commit.number].filter(~is_erased))
    return affected
