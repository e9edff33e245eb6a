"""Logs in Parquet, a part at a time."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson
import polars as pl

from baremo.stages.ingest import streams
from baremo.stages.ingest.calls import Entry
from baremo.stages.ingest.faults import Unreadable
from baremo.stages.ingest.sources import LogSource

_ROWS_AT_ONCE = 50_000
_STANDARD_ERROR = 2
_redirecting = threading.Lock()


def parquet_entries(source: LogSource, chunks: Iterator[bytes]) -> Iterator[Entry]:
    try:
        if source.path and source.is_file and next(source.chunks()).startswith(b"PAR1"):
            table = pl.scan_parquet(source.path, glob=False, hive_partitioning=False)
        else:
            table = pl.scan_parquet(io.BytesIO(streams.whole(chunks)))
        rows = (row for part in _parts(table) for row in part.iter_rows(named=True))
        for number, row in enumerate(rows, 1):
            yield number, orjson.dumps(row, default=_plain, option=orjson.OPT_NON_STR_KEYS)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, TypeError):
        raise Unreadable("is a damaged Parquet file.", "Copy or export it again.") from None


def _parts(table: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """By slices, since Polars' own batches are read ahead, while standard error is open."""
    start = 0
    while True:
        with _without_standard_error():
            part = table.slice(start, _ROWS_AT_ONCE).collect()
        yield part
        if len(part) < _ROWS_AT_ONCE:
            return
        start += _ROWS_AT_ONCE


@contextmanager
def _without_standard_error() -> Iterator[None]:
    """On some damage Polars panics, and Rust prints that past `sys.stderr`."""
    with _redirecting, Path(os.devnull).open("wb") as nowhere:
        original = os.dup(_STANDARD_ERROR)
        try:
            os.dup2(nowhere.fileno(), _STANDARD_ERROR)
            yield
        finally:
            os.dup2(original, _STANDARD_ERROR)
            os.close(original)


def _plain(value: object) -> str:
    return streams.decode(value) if isinstance(value, bytes) else str(value)
