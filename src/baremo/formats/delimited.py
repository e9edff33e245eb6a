"""Reads CSV and TSV, whatever the separator, for case files, label files and logs."""

import csv
import io
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from baremo.domain.errors import InputError
from baremo.formats import limits
from baremo.formats.conflicts import escape_markers, unescape_markers
from baremo.formats.rows import Headers, Row
from baremo.formats.sheet import (
    HEADER_WITHIN,
    HeaderScore,
    SheetRow,
    find_header,
    named_rows,
    trimmed,
)

_SEPARATORS = (",", ";", "\t", "|")
# A table of one column has no separator, so its commas are text.
_NO_SEPARATOR = "\0"
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?[,;\t]*\r?\n', re.IGNORECASE)
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")


class CsvRow(NamedTuple):
    """A row, the number of its first line, and its lines. `cells` is None if it is malformed."""

    line: int
    cells: list[str] | None
    lines: list[str | None]


class Layout(NamedTuple):
    """The separator, and the header with the number of its line. A blank file has no cells."""

    separator: str
    header: SheetRow
    score: int


def csv_rows(
    lines: Iterable[str | None], separator: str, first_line: int = 1, most_lines: int = sys.maxsize
) -> Iterator[CsvRow]:
    """Splits lines into rows. None stands for a line that could not be read.

    A quoted cell may span `most_lines`. If its quote never closes, only its first line is lost.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    unread = iter(lines)
    put_back: deque[str | None] = deque()
    taken: list[str | None] = []

    def feed() -> Iterator[str]:
        while len(taken) < most_lines:
            line = put_back.popleft() if put_back else next(unread, "")
            if line == "":
                return
            taken.append(line)
            if line is None:
                raise csv.Error
            yield line

    number = first_line
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, skipinitialspace=True, strict=True
            ):
                yield CsvRow(number, cells, taken)
                number += len(taken)
                taken = []
            return
        except csv.Error:
            yield CsvRow(number, None, taken)
            put_back.extendleft(reversed(taken[1:]))
            number += 1
            taken = []


def find_layout(lines: Sequence[str | None], score: HeaderScore, *, earliest: bool) -> Layout:
    """Picks the separator that shows the most known headers, or else the most columns."""
    layouts = []
    for separator in _SEPARATORS:
        rows = list(islice(_top_rows(lines, separator), HEADER_WITHIN))
        at, found = find_header(rows, score, earliest=earliest) if rows else (0, 0)
        layouts.append(Layout(separator, rows[at] if rows else SheetRow(0, []), found))
    best = max(layouts, key=lambda layout: (layout.score, len(layout.header.cells)))
    return best._replace(separator=_NO_SEPARATOR) if len(best.header.cells) == 1 else best


def delimited_rows(where: str, text: str, headers: Headers) -> Iterator[Row]:
    """The rows of a file that a person keeps, in which any malformed row is an error."""
    lines = io.StringIO(text, newline="\n").readlines()
    if hint := _EXCEL_HINT.match(text):
        lines, separator = lines[1:], hint[1]
    else:
        separator = find_layout(lines, headers.score, earliest=True).separator
    rows = []
    for number, row in enumerate(csv_rows(lines, separator), 1):
        cells = trimmed([_unescaped(cell) for cell in _checked_cells(row, where, number)])
        if any(cells):
            rows.append(SheetRow(number, cells))
    if rows:
        _refuse_extra_cells(where, rows[find_header(rows, headers.score).at :])
    return named_rows(where, rows, headers)


def escape_formula(text: str) -> str:
    """Puts an apostrophe before a text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def escape_cell(text: str) -> str:
    """The text as it is written in a CSV file, which `delimited_rows` reads back unchanged."""
    return escape_formula(escape_markers(text))


def _unescaped(cell: str) -> str:
    cell = unescape_markers(cell)
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _top_rows(lines: Sequence[str | None], separator: str) -> Iterator[SheetRow]:
    """The rows that could be the header. A malformed one has no cells."""
    for row in csv_rows(lines, separator):
        cells = trimmed(row.cells or ())
        if (row.cells is None or any(cells)) and not _EXCEL_HINT.match(row.lines[0] or ""):
            yield SheetRow(row.line, cells)


def _checked_cells(row: CsvRow, where: str, number: int) -> list[str]:
    if sum(map(len, filter(None, row.lines))) > limits.LINE_CHARACTERS:
        raise limits.too_long(f"{where}, row {number}")
    if row.cells is None:
        raise InputError(
            f"{where}, row {number}: a quote is not closed, or text follows a closing quote.",
            'Put the whole cell in quotes, and double those inside it: "He said ""no""".',
        )
    return row.cells


def _refuse_extra_cells(where: str, table: list[SheetRow]) -> None:
    """A separator in an unquoted text moves every later cell under the wrong header."""
    width = len(table[0].cells)
    named = max(column for column, name in enumerate(table[0].cells, 1) if name)
    padded = any(len(row.cells) > width and not any(row.cells[named:]) for row in table[1:2])
    for number, cells in table[1:]:
        if len(cells) > width and (any(cells[named:]) or not padded):
            raise InputError(
                f"{where}, row {number}: it has {len(cells)} cells, and the header has {width}.",
                "Put quotes around a text that holds the separator, or name the column.",
            )
