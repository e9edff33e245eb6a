"""Logs to anonymized questions: read and mask, validate, store."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import polars as pl

from baremo.config.project import Project
from baremo.domain.errors import ConfigError, InputError, StoreError
from baremo.domain.progress import stage
from baremo.ingest.gather import Group, Spread, gather
from baremo.ingest.harvest import Harvest, Job
from baremo.ingest.logs import Log, identify
from baremo.ingest.marks import Hasher, Heads, digests
from baremo.ingest.report import IngestResult, LogReport, log_report, unreadable
from baremo.ingest.rows import log_marks, question_counts
from baremo.ingest.sources import Source, find_sources
from baremo.ingest.tally import USUAL_KEEP
from baremo.ingest.validation import validate
from baremo.privacy.anonymizer import Anonymizer
from baremo.store.erasure import tombstones
from baremo.store.questions import Mark, heads, ingest_commits, marks, save_ingest
from baremo.store.store import Store

_ATTEMPTS = 20


def ingest(project: Project, *, paths: Sequence[str] = (), spread: Spread = map) -> IngestResult:
    """`spread` maps a picklable function over one job a file, and keeps their order."""
    sources = _sources(project, paths)
    for _ in range(_ATTEMPTS):
        if result := _Attempt(project, sources, spread).run():
            return result
        if any(source.is_pipe for source in sources):
            break
    raise StoreError(
        "Another command stored or erased the same log meanwhile, so this one stored nothing.",
        "Run it again: only what is still new will be added.",
    )


def log_keys(project: Project, path: str) -> set[str]:
    """The ingested logs that a path holds now, or held when it was read."""
    store = Store(project.store_folder)
    commits = ingest_commits(store)
    if not commits:
        return set()
    sources, known = find_sources(project, [path]), heads(store, commits)
    files = [source for source in sources if source.is_file]
    by_content = {log.key for log in identify(files, known, project.config.ingest, store)}
    addresses = set(map(Hasher(store.key), (source.identity for source in sources)))
    named = marks(store, commits, Mark.ADDRESS).iter_rows()
    return (by_content & known.keys()) | {log for log, digest in named if digest in addresses}


def _sources(project: Project, paths: Sequence[str]) -> list[Source]:
    if not paths and not project.config.ingest.logs:
        raise ConfigError(
            "There is no log to read.",
            'Name one (`baremo ingest PATH`), or write logs = ["logs/"] under [ingest].',
        )
    sources = find_sources(project, paths)
    if paths and not sources:
        raise InputError(
            "No log file is in that folder or matches that pattern.",
            "A folder is searched for .jsonl, .ndjson, .json, .log, .csv, .tsv, .xlsx, .parquet "
            "and .gz files; name any other file itself.",
        )
    return sources


class _Attempt:
    """Works unlocked on the store as it stood, and stores nothing if that has since changed."""

    def __init__(self, project: Project, sources: list[Source], spread: Spread) -> None:
        self.config = project.config.ingest
        self.sources = sources
        self.spread = spread
        self.store = Store(project.store_folder)
        self.anonymizer = Anonymizer.of(project)
        self.commits = ingest_commits(self.store)
        self.erased = tombstones(self.store)
        self.now = datetime.now(UTC)

    def run(self) -> IngestResult | None:
        groups = stage("read and anonymize", self._read)
        harvests = [(job.log, harvest) for group in groups for job, harvest in group]
        reports = self._reports(harvests)
        counts = question_counts(groups, self.erased.question_ids)
        expectations = (
            stage("validate", lambda: validate(counts, self.anonymizer)) if len(counts) else ()
        )
        new = [(log, harvest) for log, harvest in harvests if len(harvest.records)]
        if new and not stage("store", lambda: self._save(new, counts)):
            return None
        return IngestResult(
            questions=sum(harvest.questions for _, harvest in harvests),
            kept=counts["question_id"].n_unique(),
            malformed=sum(report.malformed for report in reports),
            unreadable=sum(bool(r.fault) for _, harvest in harvests for r in harvest.readings),
            erased=sum(harvest.erased for _, harvest in harvests),
            logs=reports,
            expectations=expectations,
        )

    def _read(self) -> list[Group]:
        logs = identify(self.sources, heads(self.store, self.commits), self.config, self.store)
        for copy in (copy for log in logs for copy in log.copies):
            if copy.fault and copy.source.named:
                raise unreadable(copy.source, copy.fault, self.anonymizer)
        records = marks(self.store, self.commits, Mark.RECORD, [log.key for log in logs])
        known = {key: part["digest"].to_numpy() for (key,), part in records.group_by("log")}
        traces = marks(self.store, self.commits, Mark.TRACE)["digest"].to_numpy()
        jobs = [
            Job(
                log=log,
                known_records=known.get(log.key, digests()),
                known_traces=traces,
                config=self.config,
                anonymizer=self.anonymizer,
                store=self.store,
                erased=self.erased,
                now=self.now.timestamp(),
            )
            for log in logs
        ]
        return gather(jobs, self.config.keep or USUAL_KEEP, self.spread)

    def _reports(self, harvests: list[tuple[Log, Harvest]]) -> tuple[LogReport, ...]:
        readings = {
            copy.source: reading
            for log, harvest in harvests
            for copy, reading in zip(log.copies, harvest.readings, strict=True)
        }
        reports = tuple(
            log_report(source, readings[source], self.config, self.anonymizer)
            for source in self.sources
        )
        if reports and all(report.error and not report.records for report in reports):
            raise InputError(str(reports[0].error))
        return reports

    def _save(self, new: list[tuple[Log, Harvest]], counts: pl.DataFrame) -> bool:
        hasher = Hasher(self.store.key)
        kept = dict(counts.group_by("log_key").agg(pl.n_unique("question_id")).iter_rows())
        shared = {"ingest_id": secrets.token_hex(6), "ingested_at": self.now}
        reads = [
            {**shared, "log_key": log.key, "kept": kept.get(log.key, 0), **_totals(harvest)}
            for log, harvest in new
        ]
        new_marks = pl.concat(log_marks(log, harvest, hasher) for log, harvest in new)
        return save_ingest(self.store, counts, reads, new_marks, lambda: self._still_new(new))

    def _still_new(self, new: list[tuple[Log, Harvest]]) -> bool:
        if tombstones(self.store) != self.erased:
            return False
        since = ingest_commits(self.store)[len(self.commits) :]
        if not since:
            return True
        theirs = heads(self.store, since)
        alike, traces = Heads(theirs), marks(self.store, since, Mark.TRACE)["digest"].to_list()
        return not any(
            log.key in theirs or alike.find(log.head) or pl.Series(h.traces).is_in(traces).any()
            for log, h in new
        )


def _totals(harvest: Harvest) -> dict[str, Any]:
    readings = harvest.readings
    return {
        "formats": sorted({name for reading in readings for name in reading.formats}),
        "records": len(harvest.records),
        "malformed": sum(reading.malformed.count for reading in readings),
        "unknown": sum(reading.unknown.count for reading in readings),
        "questions": harvest.questions,
    }
