"""sql/views describes the columns of the first two. The third holds only keyed hashes."""

from datetime import datetime

from baremo.store.table import Table

QUESTION_COUNTS = Table(
    "question_counts",
    question_id=str,
    log_key=str,
    user_key=str,
    asked_at=datetime,
    text=str,
    count=int,
    weight=float,
    liked=int,
    disliked=int,
    # The rest is one user's conversation, and is set only on that user's row.
    example=bool,
    history_json=str,
    answer=str,
    feedback=str,
    comment=str,
)

LOG_READS = Table(
    "log_reads",
    ingest_id=str,
    ingested_at=datetime,
    log_key=str,
    formats=list[str],
    records=int,
    malformed=int,
    unknown=int,
    questions=int,
    kept=int,
)

# Erasure leaves these, since they are what keeps an erased line from being read again.
LOG_MARKS = Table("log_marks", log=str, kind=str, position=int, digest=int)
