"""Saves and loads runs. A run is one commit, and each overrule of it is another."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Any

from baremo.domain.answers import Overrule, ScoredAnswer
from baremo.domain.errors import InputError
from baremo.domain.runs import Run
from baremo.domain.verdicts import BugStatus
from baremo.store.run_rows import (
    DETAIL_TABLES,
    SUMMARY_TABLES,
    detail_rows,
    overrule_row,
    read_run,
    summary_rows,
)
from baremo.store.store import Commit, Store
from baremo.store.table import Table
from baremo.store.tables.runs import CASE_RESULTS, OVERRULES, RUNS

RUN, OVERRULE = "run", "overrule"
LAST = "last"


def save_run(
    store: Store,
    run: Run,
    recheck: Callable[[], bool] = lambda: True,
    *,
    erased: Collection[str] = (),
) -> bool:
    """Store a run. Returns False if it is there already or if `recheck`, under the lock, fails.

    The rows of `erased` cases are left out and the run's figures kept, as erasure would leave it.
    """
    rows = {
        table: [row for row in some if row.get("case_id") not in erased]
        for table, some in (summary_rows(run) | detail_rows(run)).items()
    }
    commit = store.commit(
        RUN, rows, key=run.run_id, recheck=lambda: not commits_of(store, run.run_id) and recheck()
    )
    return commit is not None


def save_overrule(store: Store, run: Run, scored: ScoredAnswer, overrule: Overrule) -> None:
    rows = summary_rows(run) | {OVERRULES: [overrule_row(run, scored, overrule)]}
    store.commit(OVERRULE, rows, key=run.run_id)


def run_ids(store: Store) -> list[str]:
    """Every run, oldest first, in the same order as sql/views/runs.sql.

    Runs are ordered by commit, since a clock can go back. An imported run is placed by the time
    that its id begins with.
    """
    ids: list[str] = []
    for commit in store.commits(RUN):
        at = len(ids)
        if ids and commit.key < ids[-1] and _is_imported(store, commit):
            while at and commit.key < ids[at - 1]:
                at -= 1
        ids.insert(at, commit.key)
    return ids


def commits_of(store: Store, run_id: str) -> list[Commit]:
    return store.commits(RUN, OVERRULE, key=run_id)


def latest_commits(store: Store) -> dict[str, Commit]:
    """For each run, oldest first, the commit that holds its current summaries."""
    ids = run_ids(store)
    latest = {commit.key: commit for commit in store.commits(RUN, OVERRULE)}
    return {run_id: latest[run_id] for run_id in ids}


def find_run(store: Store, name: str) -> str:
    """The id that is `name`, or begins or ends with it; `last` is the newest run."""
    ids = run_ids(store)
    matching = ids[-1:] if name == LAST else [i for i in ids if name in (i[: len(name)], i[-6:])]
    if name and len(matching) == 1:
        return matching[0]
    problem = f"{len(matching)} runs match" if matching else "No run matches"
    raise InputError(
        f"{problem} '{name}'.",
        f"The latest are: {', '.join(reversed(ids[-5:]))}." if ids else "`baremo run` makes one.",
    )


def load_run(store: Store, name: str) -> Run:
    """The whole run that `name` identifies, with its overrules."""
    commits = commits_of(store, find_run(store, name))
    summaries = {table: _rows(store, table, commits[-1:]) for table in SUMMARY_TABLES}
    details = {table: _rows(store, table, commits) for table in DETAIL_TABLES}
    return read_run(summaries | details)


def newest_runs(store: Store, before: str | None = None) -> Iterator[dict[str, Any]]:
    """The `runs` row of each run, newest first, read as it is asked for.

    With `before`, only the runs before that one; if it is not stored yet, that is all of them.
    """
    commits = takewhile(lambda commit: commit.key != before, latest_commits(store).values())
    for commit in reversed(list(commits)):
        yield from _rows(store, RUNS, [commit])


def whole_runs(store: Store, before: str | None = None) -> Iterator[dict[str, Any]]:
    """As `newest_runs`, without those that ran only part of the set."""
    return (row for row in newest_runs(store, before) if not row["partial"])


def last_stored(store: Store) -> str | None:
    """The id of the run that was committed last, whenever it was made."""
    return next((commit.key for commit in reversed(store.commits(RUN))), None)


def has_lost_cases(store: Store, run: Run) -> bool:
    """Whether erasure has taken cases from it since it was decided."""
    (row,) = _rows(store, RUNS, commits_of(store, run.run_id)[:1])
    return bool(row["cases"] != len(run.cases))


def bug_statuses(store: Store, run_id: str) -> dict[str, BugStatus]:
    results = _rows(store, CASE_RESULTS, commits_of(store, run_id)[-1:])
    return {row["case_id"]: BugStatus(row["bug"]) for row in results if row["bug"]}


@lru_cache(maxsize=10_000)
def _is_imported(store: Store, commit: Commit) -> bool:
    return not any(row["inputs"] or row["rescored_from"] for row in _rows(store, RUNS, [commit]))


def _rows(store: Store, table: Table, commits: list[Commit]) -> list[dict[str, Any]]:
    return [row for commit in commits for row in store.read(commit, table).to_dicts()]
