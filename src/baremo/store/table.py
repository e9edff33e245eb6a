"""A table's schema, and its rows as a data frame."""

import pkgutil
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

import orjson

from baremo.store import tables

if TYPE_CHECKING:
    import polars as pl

Rows: TypeAlias = "Sequence[Mapping[str, Any]] | pl.DataFrame"


class Table:
    """Column types are str, int, float, bool, datetime or list[str]. Every column may be null.

    SQL sees it as `raw.NAME`, with each row's `commit_number`. Times are stored as plain UTC.
    """

    def __init__(self, name: str, /, **columns: Any) -> None:
        self.name = name
        self.columns = columns

    @property
    def file_name(self) -> str:
        return f"{self.name}.parquet"

    def frame(self, rows: Rows) -> "pl.DataFrame":
        import polars as pl

        types: dict[Any, pl.DataType] = {
            str: pl.String(),
            int: pl.Int64(),
            float: pl.Float64(),
            bool: pl.Boolean(),
            datetime: pl.Datetime("us"),
            list[str]: pl.List(pl.String()),
        }
        schema = {name: types[kind] for name, kind in self.columns.items()}
        if isinstance(rows, pl.DataFrame):
            return rows.select(pl.col(name).cast(kind) for name, kind in schema.items())
        if rows and (unknown := set(rows[0]) - set(schema)):
            raise ValueError(f"{self.name} has no column {sorted(unknown)}")
        return pl.DataFrame(
            [_column(name, [row.get(name) for row in rows], kind) for name, kind in schema.items()]
        )


def _column(name: str, cells: list[Any], kind: "pl.DataType") -> "pl.Series":
    import polars as pl

    if isinstance(kind, pl.List):
        # Polars builds a series for each list, which takes ten times as long as this.
        written = [None if cell is None else orjson.dumps(list(cell)).decode() for cell in cells]
        return pl.Series(name, written, pl.String).str.json_decode(kind)
    if isinstance(kind, pl.Datetime):
        cells = [as_stored(cell) if cell else None for cell in cells]
    return pl.Series(name, cells, kind)


def as_stored(time: datetime) -> datetime:
    """The time as the tables hold it: in UTC, with no zone."""
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


@cache
def all_tables() -> dict[str, Table]:
    """Every table that a module of `tables` defines, by name."""
    modules = [
        import_module(f"{tables.__name__}.{module.name}")
        for module in pkgutil.iter_modules(tables.__path__)
    ]
    found = [value for module in modules for value in vars(module).values()]
    return {table.name: table for table in found if isinstance(table, Table)}
