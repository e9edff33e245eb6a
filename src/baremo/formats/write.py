"""Writes tables for people to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from baremo.domain.errors import InputError
from baremo.domain.files import replace_file
from baremo.formats.delimited import escape_cell
from baremo.formats.values import as_text

TABLES = (".csv", ".tsv", ".xlsx")
LONGEST_XLSX_CELL = 32_767
_Grid = list[list[Any]]


def write_table(
    path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any] | Sequence[Any]]
) -> None:
    """Write CSV, TSV or xlsx. A list or a mapping in a cell becomes JSON; nothing is a formula."""
    grid: _Grid = [list(columns)]
    for row in rows:
        cells = [row.get(name) for name in columns] if isinstance(row, Mapping) else row
        grid.append([_cell(value) for value in cells])
    match path.suffix.lower():
        case ".xlsx":
            replace_file(path, _workbook(path, grid))
        case ".csv":
            replace_file(path, _delimited(grid, ","))
        case ".tsv":
            replace_file(path, _delimited(grid, "\t"))
        case _:
            raise InputError(f"Cannot write {path} as a table.", "End it in .xlsx, .csv or .tsv.")


def _cell(value: Any) -> Any:
    if type(value) in (int, float):
        return value
    return "" if value is None else as_text(value)


def _delimited(grid: _Grid, separator: str) -> bytes:
    text = io.StringIO(newline="")
    # Quoting every text keeps it one cell in an Excel that splits on semicolons.
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(
        [escape_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in grid
    )
    # Without a byte order mark, Excel reads UTF-8 as its own code page.
    return text.getvalue().encode("utf-8-sig", "replace")


def _workbook(path: Path, grid: _Grid) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        text = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        number = book.add_format({"valign": "top"})
        for column, cells in enumerate(zip(*grid, strict=False)):
            width = max(len(str(cell)) for cell in cells)
            sheet.set_column(column, column, min(max(width + 2, 12), 60), text)
        for at, row in enumerate(grid):
            for column, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write_number(at, column, cell, number)
                elif len(cell) > LONGEST_XLSX_CELL:
                    raise InputError(
                        f"Cannot write {path}: row {at + 1} has a text of more than "
                        f"{LONGEST_XLSX_CELL:,} characters, which a workbook would cut short.",
                        "Write a .csv file instead.",
                    )
                elif cell:
                    _write_text(sheet, at, column, cell)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
    return content.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # xlsxwriter would take it for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)
