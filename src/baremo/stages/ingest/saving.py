"""One commit for an ingest's questions and for the marks of what it read."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

import polars as pl

from baremo.stages.ingest.harvest import Harvest
from baremo.stages.ingest.logs import Log
from baremo.stages.ingest.marks import Hasher, Heads
from baremo.stages.ingest.rows import log_marks
from baremo.store.database import Commit
from baremo.store.erasure import Tombstones
from baremo.store.questions import Mark
from baremo.store.store import Store

Harvested = Sequence[tuple[Log, Harvest]]


@dataclass(frozen=True)
class Snapshot:
    """The store as it stood when an ingest began, which then works with no lock."""

    store: Store
    commits: list[Commit]
    erased: Tombstones
    taken_at: datetime

    @classmethod
    def of(cls, store: Store) -> Self:
        return cls(
            store, store.questions.ingest_commits(), store.erasures.tombstones(), datetime.now(UTC)
        )


def save(before: Snapshot, new: Harvested, counts: pl.DataFrame) -> bool:
    """False, with nothing stored, if the same logs were ingested or anything was erased since."""
    hasher = Hasher(before.store.key)
    kept = dict(counts.group_by("log_key").agg(pl.n_unique("question_id")).iter_rows())
    shared = {"ingest_id": secrets.token_hex(6), "ingested_at": before.taken_at}
    reads = [
        {**shared, "log_key": log.key, "kept": kept.get(log.key, 0), **_totals(harvest)}
        for log, harvest in new
    ]
    new_marks = pl.concat(log_marks(log, harvest, hasher) for log, harvest in new)
    return before.store.questions.save_ingest(
        counts, reads, new_marks, lambda: _still_new(before, new)
    )


def _still_new(before: Snapshot, new: Harvested) -> bool:
    store = before.store
    if store.erasures.tombstones() != before.erased:
        return False
    since = store.questions.ingest_commits()[len(before.commits) :]
    if not since:
        return True
    theirs = store.questions.heads(since)
    alike, traces = Heads(theirs), store.questions.marks(since, Mark.TRACE)["digest"].to_list()
    return not any(
        log.key in theirs or alike.find(log.head) or pl.Series(harvest.traces).is_in(traces).any()
        for log, harvest in new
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
