"""Reads a log again, giving each line to the ingest that first read it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, time

import numpy as np
import polars as pl

from baremo.config.settings import IngestConfig
from baremo.domain.progress import progress
from baremo.stages.ingest.calls import Call
from baremo.stages.ingest.faults import Unreadable
from baremo.stages.ingest.harvest import PROGRESS_STEP, trace_digest
from baremo.stages.ingest.logs import Log
from baremo.stages.ingest.loops import questions_in
from baremo.stages.ingest.marks import Hasher, Seen, digests
from baremo.stages.ingest.records import Reading, Records
from baremo.stages.ingest.reread.origins import Asked, Origins, Row
from baremo.stages.ingest.saving import Snapshot
from baremo.store.questions import Mark

# A commit's number, and a row's place in its file.
Place = tuple[int, int]


@dataclass
class Reread:
    """One log. `missing` counts the records that were read before and are no longer in it."""

    found: dict[Place, Asked] = field(default_factory=dict)
    rows: int = 0
    records: int = 0
    new: int = 0
    missing: int = 0
    readings: list[Reading] = field(default_factory=list)
    batch_answers: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def reread_log(
    log: Log, before: Snapshot, stored: Mapping[int, pl.DataFrame], config: IngestConfig
) -> Reread:
    """`stored` is each commit's rows of `question_counts`."""
    store, result = before.store, Reread()
    hasher, times = Hasher(store.key), store.questions.ingest_times(before.commits, log.key)
    own = {number: stored[number].with_row_index().filter(log_key=log.key) for number in times}
    origins = {number: Origins(rows.to_dicts()) for number, rows in own.items()}
    traces = set(store.questions.marks_by_commit(before.commits, Mark.TRACE, log.key).iter_rows())
    erased_before = before.erased.before.timestamp() if before.erased.before else 0
    with progress("Reading questions", None) as advance:
        for count, call in enumerate(questions_in(_calls(log, before, config, result)), 1):
            if count % PROGRESS_STEP == 0:
                advance(PROGRESS_STEP)
            asked_at = times[call.ingest].timestamp() if call.time is None else call.time
            is_counted = call.trace is None or (trace_digest(call, hasher), call.ingest) in traces
            if is_counted and asked_at >= erased_before:
                user = store.keyed_hash(call.user) if call.user else None
                origins[call.ingest].add(call, user, asked_at)
    # With its own line gone, a row could be taken for an erased question that looks like it.
    wary = bool(result.missing and before.erased.question_ids)
    for number, of in origins.items():
        result.rows += len(of.rows)
        for at, asked in of.found().items():
            if not (wary and _is_anonymous(of.rows[at], times[number])):
                result.found[number, of.rows[at]["index"]] = asked
    return result


def _is_anonymous(row: Row, ingested_at: datetime) -> bool:
    """With no user, and no time of its own but a date."""
    asked_at = row["asked_at"].replace(tzinfo=UTC)
    is_dated_only = asked_at.time() == time() or abs(asked_at - ingested_at).total_seconds() < 1
    return row["user_key"] is None and is_dated_only


def _calls(log: Log, before: Snapshot, config: IngestConfig, result: Reread) -> Iterator[Call]:
    hasher = Hasher(before.store.key)
    marked = before.store.questions.marks_by_commit(before.commits, Mark.RECORD, log.key)
    known, ingests = Seen(marked["digest"].to_numpy()), marked["commit_number"].to_numpy()
    in_earlier_copies = digests()
    for copy in log.copies:
        records = Records(config, hasher, Seen(in_earlier_copies))
        result.readings.append(records.reading)
        taken, at = 0, None
        try:
            for call in records.calls(copy.entries(config, hasher)):
                for digest in records.digests[taken:]:
                    at = known.place(digest)
                    result.records += at is not None
                taken = len(records.digests)
                if call.batch_id and call.answer and not call.question:
                    result.batch_answers[call.batch_id].append(call.answer)
                if at is not None:
                    call.ingest = int(ingests[at])
                    yield call
        except Unreadable as fault:
            records.reading.fault = fault
        result.records += sum(map(known.take, records.digests[taken:]))
        in_earlier_copies = np.concatenate([in_earlier_copies, digests(records.digests)])
    result.new = len(in_earlier_copies) - result.records
    result.missing = len(marked) - result.records
