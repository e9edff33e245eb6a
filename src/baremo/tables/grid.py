"""From a grid of texts, as a sheet or a CSV file holds, to rows under their header."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.tables import limits
from baremo.tables.rows import Headers, Row

HEADER_WITHIN = 30
_SPACES = " \t\u00a0"
_ERROR_VALUE = re.compile(
    r"#(N/[AD]|[¡¿]?(REF|VALUE|VALOR|DIV/0|NUM|NULL|NULO|SPILL|CALC|ERROR)!|¿?(NAME|NOMBRE)\?)"
)


class Line(NamedTuple):
    number: int
    cells: list[str]


def filled(number: int, cells: Sequence[str]) -> Line | None:
    trimmed = [cell.strip(_SPACES) if cell.strip() else "" for cell in cells]
    return Line(number, trimmed) if any(trimmed) else None


def find_header(lines: Sequence[Line], headers: Headers) -> tuple[int, int]:
    """The header's index under any title rows, and its likeness."""
    marks = [headers.likeness(line.cells) for line in lines[:HEADER_WITHIN]] + [0]
    for at, mark in enumerate(marks):
        if mark == 2 and at and _goes_on_from(lines[at - 1], lines[at]):
            marks[at] = 0
        elif mark >= 2:
            return (at + 1, marks[at + 1]) if marks[at + 1] > mark else (at, mark)
    return marks.index(max(marks)), max(marks)


def _goes_on_from(above: Line, line: Line) -> bool:
    """Whether it is one more row of a table, and a cell such as `Consulta` only a value."""
    is_title = above.cells[0].startswith("#") or above.cells[0].endswith(":")
    is_as_full = sum(map(bool, above.cells)) >= sum(map(bool, line.cells)) > 1
    return above.number == line.number - 1 and is_as_full and not is_title


def grid_rows(where: str, lines: Sequence[Line], headers: Headers) -> Iterator[Row]:
    if not lines:
        return
    at, _ = find_header(lines, headers)
    header = lines[at].cells
    if len(header) > limits.COLUMNS:
        raise InputError(f"{where} has more than {limits.COLUMNS:,} columns.", "Delete some.")
    unnamed = [column for column, name in enumerate(header) if not name]
    body = [line for line in lines[at + 1 :] if line.cells != header]
    for number, cells in body:
        place = f"{where}, row {number}"
        _refuse_error_values(place, header, cells)
        named = (pair for pair in zip(header, cells, strict=False) if all(pair))
        if (row := headers.named(place, named)).cells:
            yield row
    _tell_of_unnamed(where, len(header), unnamed, body)


def _refuse_error_values(place: str, header: list[str], cells: list[str]) -> None:
    for name, cell in zip(header, cells, strict=False):
        if cell.startswith("#") and name and _ERROR_VALUE.fullmatch(cell):
            raise InputError(
                f"{place}: the cell under '{name}' holds the spreadsheet error {cell}.",
                "Mend its formula, or type the value.",
            )


def _tell_of_unnamed(where: str, width: int, unnamed: list[int], body: Sequence[Line]) -> None:
    for number, cells in body:
        stray = [cells[column] for column in unnamed if column < len(cells)] + cells[width:]
        # pandas writes its row numbers under no header.
        if any(cell and not cell.isdigit() for cell in stray):
            notice(f"{where}, row {number}: a column has no header, so it is not read.")
            return
