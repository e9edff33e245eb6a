"""Questions from the logs, and the marks that tell which records were read."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from baremo.store.database import Commit, Database
from baremo.store.disk import parquet, replace_synced, writing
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


class QuestionRepository:
    """The anonymized questions, and what has been read of each log."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def ingest_commits(self) -> list[Commit]:
        return self._db.commits(_KIND)

    def save_ingest(
        self,
        counts: "pl.DataFrame",
        reads: Sequence[Mapping[str, Any]],
        marks: "pl.DataFrame",
        recheck: Callable[[], bool],
    ) -> bool:
        rows: dict[Table, Rows] = {QUESTION_COUNTS: counts, LOG_READS: reads, LOG_MARKS: marks}
        return self._db.commit(_KIND, rows, recheck=recheck) is not None

    def heads(self, commits: Sequence[Commit]) -> dict[str, tuple[int, ...]]:
        """The longest start that is known of each log."""
        found = self._db.query(
            """SELECT log, list(digest ORDER BY position) AS head FROM raw.log_marks WHERE kind = ?
            GROUP BY log, commit_number ORDER BY count(*), commit_number""",
            [Mark.HEAD.value],
            only=commits,
        )
        return {log: tuple(head) for log, head in found.iter_rows()}

    def marks(
        self, commits: Sequence[Commit], kind: Mark, logs: Collection[str] | None = None
    ) -> "pl.DataFrame":
        """The `log` and `digest` of each mark, of these logs or of all."""
        return self._db.query(
            """SELECT log, digest FROM raw.log_marks
            WHERE kind = $kind AND ($all OR log IN (SELECT unnest(CAST($logs AS VARCHAR[]))))""",
            {"kind": kind.value, "all": logs is None, "logs": list(logs or ())},
            only=commits,
        )

    def marks_by_commit(self, commits: Sequence[Commit], kind: Mark, log: str) -> "pl.DataFrame":
        """The `digest` and `commit_number` of one log's marks, sorted by both."""
        return self._db.query(
            """SELECT digest, commit_number FROM raw.log_marks
            WHERE kind = ? AND log = ? ORDER BY ALL""",
            [kind.value, log],
            only=commits,
        )

    def log_holding(self, commits: Sequence[Commit], records: Sequence[int]) -> str | None:
        """The log from which most of these records were read."""
        found = self._db.query(
            """SELECT log FROM raw.log_marks
            WHERE kind = ? AND digest IN (SELECT unnest(CAST(? AS BIGINT[])))
            GROUP BY log ORDER BY count(DISTINCT digest) DESC, log LIMIT 1""",
            [Mark.RECORD.value, list(records)],
            only=commits,
        )
        return str(found.item()) if len(found) else None

    def ingest_times(self, commits: Sequence[Commit], log: str) -> dict[int, datetime]:
        """When each commit that read the log began, which is the time of its undated lines."""
        found = self._db.query(
            "SELECT commit_number, ingested_at FROM raw.log_reads WHERE log_key = ?",
            [log],
            only=commits,
        )
        return {number: when.replace(tzinfo=UTC) for number, when in found.iter_rows()}

    def stored_counts(self, commits: Sequence[Commit]) -> "dict[int, pl.DataFrame]":
        return {commit.number: self._db.read(commit, QUESTION_COUNTS) for commit in commits}

    def rewriting(self) -> AbstractContextManager[None]:
        """Keep other writers out while stored questions are checked and replaced."""
        return self._db.lock()

    def replace_counts(self, commit: Commit, counts: "pl.DataFrame") -> None:
        """In place, so that no reader sees a row twice. Call it inside `rewriting`."""
        with writing(self._db.folder):
            replace_synced(self._db.path(commit) / QUESTION_COUNTS.file_name, parquet(counts))

    def last_arrival(self) -> datetime | None:
        """When an ingest last found new lines."""
        for commit in reversed(self.ingest_commits()):
            for when in self._db.read(commit, LOG_READS)["ingested_at"]:
                arrival: datetime = when.replace(tzinfo=UTC)
                return arrival
        return None

    def traffic(self, most: int, days: int | None = None) -> "pl.DataFrame":
        """The `questions`, each with its `traffic`: its weight in the logs' last `days`, or in all.

        Beyond `most`, the heaviest half is taken and the rest is drawn, with its traffic scaled up.
        """
        return self._db.query(
            """
            WITH weighed AS (
                SELECT question_id, sum(weight) AS traffic FROM raw.question_counts
                WHERE $days IS NULL OR asked_at + to_days(CAST($days AS INTEGER)) >= least(
                    (SELECT max(asked_at) FROM raw.question_counts), $now
                )
                GROUP BY question_id
            ), ranked AS (
                SELECT *,
                    row_number() OVER (ORDER BY traffic DESC, question_id) <= $most // 2 AS heavy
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
