"""Many runs at once, from two small files a run."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from baremo.domain.errors import StoreError
from baremo.store.disk import parquet, replace_synced
from baremo.store.runs import latest_commits, run_ids, whole_runs
from baremo.store.store import Commit, Store
from baremo.store.table import Table
from baremo.store.tables.runs import CASE_RESULTS, RUNS

_FILES_AT_ONCE = 1_000
_WORTH_CACHING = 100


def run_summaries(store: Store, columns: Sequence[str]) -> pl.DataFrame:
    """One row a run, oldest first, after any overrule. `columns` must hold no case's id or text.

    A long history's rows are cached in one file, which erasure therefore need not touch.
    """
    latest = {commit.name: commit for commit in latest_commits(store).values()}
    cache = store.folder / "cache" / "run_summaries.parquet"
    known = _cached(cache, columns).filter(pl.col("commit").is_in(list(latest)))
    cached_names = set(known["commit"])
    unread = [commit for name, commit in latest.items() if name not in cached_names]
    names = {commit.key: commit.name for commit in unread}
    new = _read(store, RUNS, unread, columns)
    runs = pl.concat([known, new.with_columns(commit=pl.col("run_id").replace(names))])
    if len(unread) >= _WORTH_CACHING:
        with suppress(OSError):  # a store that is read-only still has its trends
            cache.parent.mkdir(exist_ok=True)
            replace_synced(cache, parquet(runs))
    in_order = pl.DataFrame({"commit": list(latest)}, {"commit": pl.String})
    return in_order.join(runs, "commit", maintain_order="left").drop("commit")


def _cached(path: Path, columns: Sequence[str]) -> pl.DataFrame:
    try:
        return pl.read_parquet(path.read_bytes()).select(*columns, "commit")
    except (OSError, pl.exceptions.PolarsError):
        return RUNS.frame([]).select(*columns, commit=pl.col("run_id"))


def case_summaries(store: Store, ids: Sequence[str], columns: Sequence[str]) -> pl.DataFrame:
    """The case results of the runs with these ids, in their order."""
    latest = latest_commits(store)
    return _read(store, CASE_RESULTS, [latest[run_id] for run_id in ids], columns)


def latest_run(store: Store) -> str | None:
    """The id of the newest whole run, or else of the newest of any kind."""
    whole = (str(row["run_id"]) for row in whole_runs(store))
    return next(whole, None) or next(reversed(run_ids(store)), None)


def _read(
    store: Store, table: Table, commits: list[Commit], columns: Sequence[str]
) -> pl.DataFrame:
    # For thousands of small files, Polars over their bytes is three times as fast as DuckDB.
    frames = [table.frame([]).select(columns)]
    try:
        for start in range(0, len(commits), _FILES_AT_ONCE):
            if contents := _contents(store, table, commits[start : start + _FILES_AT_ONCE]):
                frames.append(pl.scan_parquet(contents, parallel="none").select(columns).collect())
    except (OSError, pl.exceptions.PolarsError):
        raise StoreError(
            f"The store is damaged or cannot be read: a {table.file_name} in "
            f"{store.commits_folder}.",
            "Check its permissions, or restore it from a backup.",
        ) from None
    return pl.concat(frames, rechunk=False)


def _contents(store: Store, table: Table, commits: list[Commit]) -> list[bytes]:
    contents = []
    for commit in commits:
        try:
            contents.append((store.path(commit) / table.file_name).read_bytes())
        except FileNotFoundError:  # every case of the run was erased
            continue
    return contents
