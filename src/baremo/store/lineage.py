"""What came from what: from a log, a user or an age to the cases and labels made of them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import polars as pl

from baremo.store.cases import case_questions
from baremo.store.erasing import as_stored, idle_journals, journal_lines, splits
from baremo.store.erasure import Tombstones
from baremo.store.store import Store
from baremo.store.table import Table
from baremo.store.tables.cases import CANDIDATES
from baremo.store.tables.labels import LABELS
from baremo.store.tables.questions import QUESTION_COUNTS
from baremo.store.tables.runs import ANSWERS, RUN_CASES, SCORES


@dataclass(frozen=True, slots=True)
class Reach:
    """`asked` counts logged questions; `questions`, the distinct ones of which nothing is left."""

    asked: int
    questions: int
    case_ids: frozenset[str]
    answers: int
    unfinished_answers: int
    scores: int
    labels: frozenset[tuple[str, str]]


def stored_inputs(store: Store, case_ids: Collection[str]) -> dict[str, set[str]]:
    """Of each of these cases that the store knows, every input that it has had."""
    rows = store.query(
        """SELECT case_id, list(DISTINCT input) FROM (
            SELECT case_id, input FROM raw.candidates
            UNION ALL SELECT case_id, input FROM raw.run_cases
            UNION ALL SELECT case_id, input FROM raw.labels
        ) WHERE case_id IN (SELECT unnest(CAST(? AS VARCHAR[]))) GROUP BY case_id""",
        [list(case_ids)],
    )
    return {case_id: set(inputs) for case_id, inputs in rows.iter_rows()}


def with_derived_cases(store: Store, asked: Tombstones) -> Tombstones:
    """Adds the questions behind the named cases, and the cases made of any erased question."""
    added = store.query("SELECT case_id, min(changed_at) FROM raw.candidates GROUP BY case_id")
    questions = case_questions(store)
    behind = {question for case, question in questions if case in asked.case_ids}
    asked = replace(asked, question_ids=frozenset(behind))
    rows = _erased(store, QUESTION_COUNTS, asked, "question_id", "count", "example")
    # A case copies one user's conversation, so it goes with that even if others asked the same.
    sources = set(rows.filter(pl.col("example"))["question_id"]) | _emptied_questions(store, rows)
    derived = {case for case, question in questions if question in sources}
    if asked.before:
        derived |= {case for case, when in added.rows() if when < as_stored(asked.before)}
    case_ids = asked.case_ids | derived | _copied_from(store, asked)
    return replace(asked, case_ids=case_ids if asked.retention else _with_variants(store, case_ids))


def _copied_from(store: Store, asked: Tombstones) -> set[str]:
    """The cases that came from these logs or users, even if their questions are long gone."""
    origins = store.query("SELECT case_id, log_key, user_key FROM raw.case_origins").rows()
    return {case for case, log, user in origins if log in asked.log_keys or user in asked.user_keys}


def _with_variants(store: Store, case_ids: frozenset[str]) -> frozenset[str]:
    """A suggested case may repeat what the cases that it was made from say."""
    origins = store.query("SELECT case_id, unnest(made_from) FROM raw.candidates").rows()
    while variants := {case for case, origin in origins if origin in case_ids} - case_ids:
        case_ids |= variants
    return case_ids


def label_keys(store: Store, tombstone: Tombstones, inputs: Collection[str]) -> set[str]:
    """A label that came in a file has no case's id, so it is known by its input."""
    labels = store.query("SELECT answer_key, case_id, input, labelled_at FROM raw.labels")
    return {
        key
        for key, case_id, text, labelled_at in labels.iter_rows()
        if (case_id in tombstone.case_ids if case_id else text in inputs)
        or (tombstone.before and labelled_at < as_stored(tombstone.before))
    }


def reach(store: Store, tombstone: Tombstones) -> Reach:
    questions = _erased(store, QUESTION_COUNTS, tombstone, "question_id", "count")
    cases = [_erased(store, table, tombstone, "case_id") for table in (CANDIDATES, RUN_CASES)]
    labels = _erased(store, LABELS, tombstone, "answer_key", "labeller").fill_null("")
    return Reach(
        asked=int(questions["count"].sum()),
        questions=len(_emptied_questions(store, questions)),
        case_ids=tombstone.case_ids.intersection(pl.concat(cases)["case_id"]),
        answers=len(_erased(store, ANSWERS, tombstone, "case_id")),
        unfinished_answers=sum(journal_lines(path, tombstone)[1] for path in idle_journals(store)),
        scores=len(_erased(store, SCORES, tombstone, "case_id")),
        labels=frozenset((key, labeller.lower()) for key, labeller in labels.rows()),
    )


def _erased(store: Store, table: Table, tombstone: Tombstones, *columns: str) -> pl.DataFrame:
    parts = [split.erased.select(columns) for split in splits(store, table, tombstone)]
    return pl.concat([table.frame([]).select(columns), *parts])


def _emptied_questions(store: Store, erased: pl.DataFrame) -> set[str]:
    rows = store.query(
        "SELECT question_id, count(*) AS rows FROM raw.question_counts GROUP BY question_id"
    )
    lost = erased.group_by("question_id").len("lost")
    emptied = lost.join(rows, "question_id").filter(pl.col("lost") == pl.col("rows"))
    return set(emptied["question_id"])
