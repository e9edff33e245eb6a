"""Holds a row for each line of a log compactly, at little cost for a log of a few lines."""

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any

import numpy as np
import polars as pl

_ROWS_IN_A_BLOCK = 50_000
Schema = Mapping[str, type[pl.DataType]]


class Blocks:
    """Rows whose first column is a question's `key`. Only full blocks become data frames."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._open: list[tuple[Any, ...]] = []
        self._closed: list[pl.DataFrame] = []

    def add(self, row: tuple[Any, ...]) -> None:
        self._open.append(row)
        if len(self._open) == _ROWS_IN_A_BLOCK:
            self._closed.append(self._frame(self._open))
            self._open = []

    def frames(self, keys: AbstractSet[int] | None = None) -> list[pl.DataFrame]:
        """The rows of these questions, or of all."""
        closed, rows = self._closed, self._open
        if keys is not None:
            closed = [block.filter(pl.col("key").is_in(list(keys))) for block in closed]
            rows = [row for row in rows if row[0] in keys]
        return [*closed, self._frame(rows)] if rows else closed

    def _frame(self, rows: list[tuple[Any, ...]]) -> pl.DataFrame:
        columns = zip(self._schema.items(), zip(*rows, strict=True), strict=True)
        return pl.DataFrame([pl.Series(name, values, kind) for (name, kind), values in columns])


def stacked(frames: Sequence[tuple[int | str, pl.DataFrame]], column: str) -> pl.DataFrame:
    """Many logs' frames as one, with each frame's label in a new column."""
    places = np.repeat(np.arange(len(frames)), [len(frame) for _, frame in frames])
    labels = pl.Series(column, [label for label, _ in frames]).gather(places)
    return pl.concat((frame for _, frame in frames), rechunk=True).with_columns(labels)
