"""A query's rows, as a table or as CSV."""

from __future__ import annotations

import csv
import io
import sys
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

import orjson

from baremo.cli.output import LONGEST_ID, styled, table
from baremo.domain.text import counted, one_line, printable
from baremo.formats.delimited import escape_formula

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.store.user_sql import Selected

_MOST_ROWS = 200
_LONGEST_CELL = 300


def print_csv(selected: Selected) -> None:
    text = io.StringIO(newline="")
    # Quoting every text keeps it one cell in an Excel that splits on semicolons.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in (selected.columns, *selected.rows):
        writer.writerow(
            c if type(c) in (int, float) else escape_formula(printable(_text(c))) for c in row
        )
    sys.stdout.flush()
    sys.stdout.buffer.write(text.getvalue().encode())
    sys.stdout.buffer.flush()


def print_rows(console: Console, selected: Selected) -> None:
    rows = [[_shown(cell) for cell in row] for row in selected.rows[:_MOST_ROWS]]
    if _least_width([selected.columns, *rows]) <= console.width:
        console.print(table(selected.columns, rows))
    else:
        for number, row in enumerate(rows, 1):
            console.print(table([f"row {number}", ""], zip(selected.columns, row, strict=True)), "")
    count = counted(len(selected.rows), "row")
    if len(selected.rows) > _MOST_ROWS:
        count = f"The first {_MOST_ROWS} of {count}; --csv and --json print them all."
    console.print(styled(count, "dim"))


def _least_width(rows: Sequence[Sequence[str | None]]) -> int:
    """The narrowest that the table can be without wrapping an id or a time."""
    widths = (max(len(cell or "") for cell in column) for column in zip(*rows, strict=True))
    return sum(min(width, LONGEST_ID) + 2 for width in widths) - 2


def _shown(cell: Any) -> str | None:
    if isinstance(cell, float):
        return str(round(cell, 4) or cell)
    if isinstance(cell, datetime):
        return f"{cell:%Y-%m-%d %H:%M:%S}"
    return None if cell is None else one_line(_text(cell), _LONGEST_CELL)


def _text(cell: Any) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    written = orjson.dumps(cell, option=orjson.OPT_UTC_Z).decode()
    return written.strip('"') if isinstance(cell, datetime) else written
