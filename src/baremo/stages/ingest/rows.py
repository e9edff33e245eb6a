"""Harvests as the rows of the store's tables."""

from collections.abc import Collection, Sequence

import polars as pl

from baremo.stages.ingest.gather import Group
from baremo.stages.ingest.harvest import Harvest
from baremo.stages.ingest.logs import Log
from baremo.stages.ingest.marks import Digests, Hasher, digests
from baremo.store.questions import Mark
from baremo.store.tables.questions import QUESTION_COUNTS


def question_counts(groups: Sequence[Group], erased: Collection[str]) -> pl.DataFrame:
    frames = [_group_counts(group) for group in groups if group]
    counts = pl.concat(frames) if frames else QUESTION_COUNTS.frame([])
    return counts.filter(~pl.col("question_id").is_in(list(erased))) if erased else counts


def _group_counts(group: Group) -> pl.DataFrame:
    rows = pl.concat(h.rows.with_columns(log_key=pl.lit(job.log.key)) for job, h in group)
    examples = pl.concat(h.examples.with_columns(log_key=pl.lit(job.log.key)) for job, h in group)
    texts = examples.select("key", "question_id", "text")
    conversations = examples.drop("question_id", "text").with_columns(example=True)
    rows = rows.join(texts, on="key", maintain_order="left")
    return QUESTION_COUNTS.frame(
        rows.join(
            conversations,
            on=["key", "log_key", "user", "day"],
            how="left",
            nulls_equal=True,
            maintain_order="left",
        ).with_columns(
            pl.col("example").fill_null(False),
            user_key=pl.col("user").bin.encode("hex"),
            asked_at=(pl.col("time") * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us")),
            weight=pl.col("count") * pl.when("drawn").then(_scale(rows, group)).otherwise(1.0),
        )
    )


def _scale(rows: pl.DataFrame, group: Group) -> float:
    """The drawn questions share the traffic of those that were not kept."""
    asked = sum(int(harvest.tally["count"].sum()) for _, harvest in group)
    kept, drawn = int(rows["count"].sum()), int(rows["count"].filter(rows["drawn"]).sum())
    return (asked - kept + drawn) / drawn if drawn else 1.0


def log_marks(log: Log, harvest: Harvest, hasher: Hasher) -> pl.DataFrame:
    found: dict[Mark, Digests] = {
        Mark.HEAD: digests(log.head),
        Mark.ADDRESS: digests([hasher(copy.source.identity) for copy in log.copies]),
        Mark.RECORD: harvest.records,
        Mark.TRACE: harvest.traces,
    }
    return pl.concat(
        pl.DataFrame({"digest": values}).with_columns(
            log=pl.lit(log.key),
            kind=pl.lit(kind.value),
            position=pl.int_range(pl.len()) if kind is Mark.HEAD else pl.lit(None, pl.Int64),
        )
        for kind, values in found.items()
    )
