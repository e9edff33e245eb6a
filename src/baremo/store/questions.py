"""Questions from the logs, and the marks that tell which records were read."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from baremo.store.store import Commit, Store
from baremo.store.table import Rows, Table
from baremo.store.tables.questions import LOG_MARKS, LOG_READS, QUESTION_COUNTS

if TYPE_CHECKING:
    import polars as pl

_KIND = "ingest"


class Mark(StrEnum):
    HEAD = "head"
    ADDRESS = "address"
    RECORD = "record"
    TRACE = "trace"


def ingest_commits(store: Store) -> list[Commit]:
    return store.commits(_KIND)


def save_ingest(
    store: Store,
    counts: "pl.DataFrame",
    reads: Sequence[Mapping[str, Any]],
    marks: "pl.DataFrame",
    recheck: Callable[[], bool],
) -> bool:
    rows: dict[Table, Rows] = {QUESTION_COUNTS: counts, LOG_READS: reads, LOG_MARKS: marks}
    return store.commit(_KIND, rows, recheck=recheck) is not None


def heads(store: Store, commits: Sequence[Commit]) -> dict[str, tuple[int, ...]]:
    """The longest start that is known of each log."""
    found = store.query(
        """SELECT log, list(digest ORDER BY position) AS head FROM raw.log_marks WHERE kind = ?
        GROUP BY log, commit_number ORDER BY count(*), commit_number""",
        [Mark.HEAD.value],
        only=commits,
    )
    return {log: tuple(head) for log, head in found.iter_rows()}


def marks(
    store: Store, commits: Sequence[Commit], kind: Mark, logs: Collection[str] | None = None
) -> "pl.DataFrame":
    """The `log` and `digest` of each mark, of these logs or of all."""
    return store.query(
        """SELECT log, digest FROM raw.log_marks
        WHERE kind = $kind AND ($all OR log IN (SELECT unnest(CAST($logs AS VARCHAR[]))))""",
        {"kind": kind.value, "all": logs is None, "logs": list(logs or ())},
        only=commits,
    )


def last_arrival(store: Store) -> datetime | None:
    """When an ingest last found new lines."""
    for commit in reversed(ingest_commits(store)):
        for when in store.read(commit, LOG_READS)["ingested_at"]:
            arrival: datetime = when.replace(tzinfo=UTC)
            return arrival
    return None


def traffic(store: Store, most: int, days: int | None = None) -> "pl.DataFrame":
    """The `questions`, each with its `traffic`: its weight in the logs' last `days`, or in all.

    Beyond `most`, the heaviest half is taken and the rest is drawn, with its traffic scaled up.
    """
    return store.query(
        """
        WITH weighed AS (
            SELECT question_id, sum(weight) AS traffic FROM raw.question_counts
            WHERE $days IS NULL OR asked_at + to_days(CAST($days AS INTEGER)) >= least(
                (SELECT max(asked_at) FROM raw.question_counts), $now
            )
            GROUP BY question_id
        ), ranked AS (
            SELECT *, row_number() OVER (ORDER BY traffic DESC, question_id) <= $most // 2 AS heavy
            FROM weighed
        ), drawn AS (
            SELECT *, sum(traffic) OVER (PARTITION BY heavy) AS whole FROM ranked
            QUALIFY row_number() OVER (ORDER BY heavy DESC, question_id) <= $most
        )
        SELECT question_id, text, disliked, history_json, answer, feedback,
            round(traffic * whole / sum(traffic) OVER (PARTITION BY heavy), 3) AS traffic
        FROM drawn JOIN questions USING (question_id)
        ORDER BY question_id
        """,
        {"days": days, "most": most, "now": datetime.now(UTC).replace(tzinfo=None)},
    )
