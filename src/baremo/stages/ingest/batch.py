"""Joins the scans into one batch: all that an ingest found new, masked and ready to check."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from baremo.sources.files import LogSource
from baremo.stages.ingest.logs import Log, LogPattern
from baremo.stages.ingest.quality.profile import LogProfile
from baremo.stages.ingest.scan import LogScan
from baremo.store.questions import Snapshot
from baremo.store.tables.questions import QUESTION_COUNTS


@dataclass(frozen=True)
class LogBatch:
    # Every log that was read, with its scan.
    logs: list[tuple[Log, LogScan]]
    # The keys of those that have new lines, whether or not these could be read.
    changed: set[str]
    # For `question_counts`.
    rows: pl.DataFrame
    profiles: dict[LogPattern, LogProfile]


def join_scans(
    logs: Sequence[Log],
    groups: Sequence[Sequence[LogScan]],
    patterns: Mapping[LogSource, LogPattern],
    before: Snapshot,
) -> LogBatch:
    by_key = {log.key: log for log in logs}
    scanned = [(by_key[scan.log_key], scan) for group in groups for scan in group]
    rows = pl.concat(map(_rows, groups)) if groups else QUESTION_COUNTS.frame([])
    if before.erased.question_ids:
        rows = rows.filter(~pl.col("question_id").is_in(list(before.erased.question_ids)))
    skipped = before.skipped_lines()
    new = {log.key: _new_lines(scan, *skipped.get(log.key, (0, 0))) for log, scan in scanned}
    keys: dict[LogPattern, list[str]] = defaultdict(list)
    for log in logs:
        keys[patterns[log.copies[0].source]].append(log.key)
    profiles = {
        pattern: _profile(
            map(new.__getitem__, own), rows.filter(pl.col("log_key").is_in(own)), before
        )
        for pattern, own in keys.items()
    }
    return LogBatch(scanned, {key for key in new if new[key].lines}, rows, profiles)


def _new_lines(scan: LogScan, malformed_before: int, unknown_before: int) -> LogProfile:
    """Skipped lines are met again at each ingest, so the new ones are the rise in their number."""
    return replace(
        scan.profile,
        records=len(scan.records),
        malformed=max(scan.malformed - malformed_before, 0),
        unknown=max(scan.unknown - unknown_before, 0),
    )


def _profile(logs: Iterable[LogProfile], rows: pl.DataFrame, before: Snapshot) -> LogProfile:
    profile = LogProfile.total(logs)
    profile.time = before.taken_at.timestamp()
    profile.add_kept(rows)
    return profile


def _rows(group: Sequence[LogScan]) -> pl.DataFrame:
    """Every count gets its question's text. Only the example's own count gets the conversation."""
    counts = pl.concat(scan.rows.with_columns(log_key=pl.lit(scan.log_key)) for scan in group)
    examples = pl.concat(scan.examples.with_columns(log_key=pl.lit(scan.log_key)) for scan in group)
    texts = examples.select("key", "question_id", "text")
    conversations = examples.drop("question_id", "text").with_columns(example=True)
    rows = counts.join(texts, on="key", maintain_order="left").join(
        conversations,
        on=["key", "log_key", "user", "day"],
        how="left",
        nulls_equal=True,
        maintain_order="left",
    )
    asked = sum(int(scan.totals["count"].sum()) for scan in group)
    return QUESTION_COUNTS.frame(
        rows.with_columns(
            pl.col("example").fill_null(False),
            user_key=pl.col("user").bin.encode("hex"),
            asked_at=(pl.col("time") * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us")),
            weight=pl.col("count") * pl.when("drawn").then(_scale(rows, asked)).otherwise(1.0),
        )
    )


def _scale(rows: pl.DataFrame, asked: int) -> float:
    """The drawn questions share the traffic of those that were not kept."""
    kept, drawn = int(rows["count"].sum()), int(rows["count"].filter(rows["drawn"]).sum())
    return (asked - kept + drawn) / drawn if drawn else 1.0
