"""Reads a Parquet file's rows, a part at a time, as the values that JSON would hold."""

import io
import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from pathlib import Path
from typing import Any

import polars as pl

from baremo.formats.mixed_text import LogDecoder

_ROWS_AT_ONCE = 50_000
_STANDARD_ERROR = 2
_redirecting = threading.Lock()


def parquet_rows(file: Path | io.BytesIO) -> Iterator[dict[str, Any]]:
    """Raises ValueError if the file is damaged, without Polars' message, which may quote cells."""
    try:
        for part in _parts(pl.scan_parquet(file, glob=False, hive_partitioning=False)):
            converted = [name for name, kind in part.schema.items() if not _is_json(kind)]
            for row in part.iter_rows(named=True):
                for name in converted:
                    row[name] = _json_value(row[name])
                yield row
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise ValueError("damaged Parquet") from None


def _parts(table: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """Slices, because Polars reads its own batches ahead, while standard error is open."""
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


def _is_json(kind: Any) -> bool:
    """Whether a column needs no conversion. A list of floats is an embedding, and is left alone."""
    if isinstance(kind, pl.List | pl.Array):
        return kind.inner.is_float() or _is_json(kind.inner)
    if isinstance(kind, pl.Struct):
        return all(_is_json(field.dtype) for field in kind.fields)
    return kind in (pl.String, pl.Boolean) or bool(kind.is_integer())


def _json_value(value: Any) -> Any:
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {str(key): _json_value(inner) for key, inner in value.items()}
        case list():
            return [_json_value(inner) for inner in value]
        case date() | time():
            return value.isoformat()
        case bytes():
            return LogDecoder().decode(value)
    return str(value)
