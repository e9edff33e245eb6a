"""The tables that an ingest writes. sql/views describes their columns."""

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

# The likes or the dislikes that one user gave an answer on one day. `answer_key` is a keyed hash.
ANSWER_VOTES = Table(
    "answer_votes",
    question_id=str,
    answer_key=int,
    log_key=str,
    user_key=str,
    asked_at=datetime,
    feedback=str,
    count=int,
    # The rest is one user's conversation, and is set only on that user's row.
    example=bool,
    text=str,
    history_json=str,
    answer=str,
    comment=str,
)

# The tables that hold what users said, and are erased by log, user, question and age.
LOGGED = (QUESTION_COUNTS, ANSWER_VOTES)

# A row for each log with new lines. `malformed` and `unknown` count all its skipped lines.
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

LOG_PROFILES = Table(
    "log_profiles",
    ingest_id=str,
    ingested_at=datetime,
    pattern_key=str,
    records=int,
    malformed=int,
    unknown=int,
    questions=int,
    no_time=int,
    no_answer=int,
    characters=int,
    kept=int,
    garbled=int,
    masked=int,
)

LOG_VOLUME = Table("log_volume", ingest_id=str, pattern_key=str, hour=datetime, questions=int)

# Keyed hashes. Erasure leaves them, since they keep an erased line from being read again.
CHECKPOINTS = Table("log_marks", log=str, kind=str, position=int, digest=int)
