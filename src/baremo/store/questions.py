"""Questions from the logs, and the marks that tell which records were read."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from baremo.store.store import Commit, Store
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
    rows = {QUESTION_COUNTS: counts, LOG_READS: reads, LOG_MARKS: marks}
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


def recent_questions(store: Store, days: int, most: int) -> "pl.DataFrame":
    """The `questions` of the last days that have any, with `traffic`, their weight in those days.

    Beyond `most`, the heaviest half is taken and the rest is drawn, with its traffic scaled up.
    """
    return store.query(
        """
        WITH recent AS (
            SELECT question_id, sum(weight) AS traffic FROM raw.question_counts
            WHERE asked_at >= (
                SELECT max(asked_at) FROM raw.question_counts WHERE asked_at <= $tomorrow
            ) - to_days(CAST($days AS INTEGER)) OR asked_at > $tomorrow
            GROUP BY question_id
        ), ranked AS (
            SELECT *, row_number() OVER (ORDER BY traffic DESC, question_id) <= $most // 2 AS heavy
            FROM recent
        ), drawn AS (
            SELECT *, sum(traffic) OVER (PARTITION BY heavy) AS whole FROM ranked
            QUALIFY row_number() OVER (ORDER BY heavy DESC, question_id) <= $most
        )
        SELECT question_id, text, disliked, history_json, answer, feedback,
            traffic * (whole / sum(traffic) OVER (PARTITION BY heavy)) AS traffic
        FROM drawn JOIN questions USING (question_id)
        ORDER BY question_id
        """,
        {
            "days": days,
            "most": most,
            "tomorrow": datetime.now(UTC).replace(tzinfo=None) + timedelta(days=1),
        },
    )
