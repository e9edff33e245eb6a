"""From a grid of texts, as a sheet or a CSV file holds, to rows under their header."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.formats import limits
from baremo.formats.conflicts import MARK, conflict
from baremo.formats.rows import LIKE_A_HEADER, Headers, Row

HEADER_WITHIN = 30
_SPACES = " \t\u00a0"
_ERROR_VALUE = re.compile(
    r"#(N/[AD]|[¡¿]?(REF|VALUE|VALOR|DIV/0|NUM|NULL|NULO|SPILL|CALC|ERROR)!|¿?(NAME|NOMBRE)\?)"
)


class Line(NamedTuple):
    number: int
    cells: list[str]


def line_unless_blank(number: int, cells: Sequence[str]) -> Line | None:
    trimmed = [cell.strip(_SPACES) if cell.strip() else "" for cell in cells]
    return Line(number, trimmed) if any(trimmed) else None


class FoundHeader(NamedTuple):
    """`at` is its index under any title rows."""

    at: int
    likeness: int


def find_header(lines: Sequence[Line], headers: Headers) -> FoundHeader:
    """The first line that is enough like a header, unless the next is more so; else the likest."""
    likeness = [headers.likeness(line.cells) for line in lines[:HEADER_WITHIN]] + [0]
    for at in range(len(likeness) - 1):
        if likeness[at] == LIKE_A_HEADER and at and _goes_on_from(lines[at - 1], lines[at]):
            likeness[at] = 0
        elif likeness[at] >= LIKE_A_HEADER:
            best = at + 1 if likeness[at + 1] > likeness[at] else at
            return FoundHeader(best, likeness[best])
    return FoundHeader(likeness.index(max(likeness)), max(likeness))


def _goes_on_from(above: Line, line: Line) -> bool:
    """Whether it is one more row of a table, and a cell such as `Consulta` only a value."""
    is_as_full = sum(map(bool, above.cells)) >= sum(map(bool, line.cells)) > 1
    return above.number == line.number - 1 and is_as_full and not _is_title(above)


def _is_title(line: Line) -> bool:
    return line.cells[0].startswith("#") or line.cells[0].endswith(":")


def grid_rows(where: str, lines: Sequence[Line], headers: Headers) -> Iterator[Row]:
    if not lines:
        return
    _refuse_conflict_marks(where, lines)
    at = find_header(lines, headers).at
    header = lines[at].cells
    _refuse_rows_above(where, lines[:at], lines[at], headers)
    if len(header) > limits.COLUMNS:
        raise InputError(f"{where} has more than {limits.COLUMNS:,} columns.", "Delete some.")
    unnamed = [column for column, name in enumerate(header) if not name]
    body = [line for line in lines[at + 1 :] if line.cells != header]
    _refuse_second_header(where, _main_column(header, headers), body, headers)
    for number, cells in body:
        place = f"{where}, row {number}"
        _refuse_error_values(place, header, cells)
        named = (pair for pair in zip(header, cells, strict=False) if all(pair))
        if (row := headers.named(place, named)).cells:
            yield row
    _tell_of_unnamed(where, len(header), unnamed, body)


def _main_column(header: list[str], headers: Headers) -> int:
    return next((n for n, cell in enumerate(header) if headers.known(cell) == headers.main), 0)


def _refuse_conflict_marks(where: str, lines: Sequence[Line]) -> None:
    """They outlast a half-done merge, and a save from Excel."""
    for number, cells in lines:
        if MARK.fullmatch(cells[0]) and not any(cells[1:]):
            raise conflict(f"{where}, row {number}")


def _refuse_second_header(where: str, main: int, body: Sequence[Line], headers: Headers) -> None:
    for number, cells in body:
        is_named = main < len(cells) and headers.known(cells[main])
        if is_named and headers.likeness(cells) > LIKE_A_HEADER:
            raise InputError(
                f"{where}, row {number}: a second table starts here, under another header.",
                "Put its rows under the first header, or move it to a sheet or file of its own.",
            )


def _refuse_rows_above(where: str, above: Sequence[Line], header: Line, headers: Headers) -> None:
    """Sorting a sheet together with its header leaves rows where only titles are passed over."""
    main = _main_column(header.cells, headers)
    least_cells = min(sum(map(bool, header.cells)), 2)
    # Only those that touch the header: an empty row sets a title apart.
    touching = [
        line for n, line in enumerate(above) if line.number == header.number - len(above) + n
    ]
    texts = [
        line.cells[main]
        for line in touching
        if main < len(line.cells) and sum(map(bool, line.cells)) >= least_cells
        if not _is_title(line)
    ]
    sentences = sum(len(text.split()) >= 3 for text in texts)
    if any("?" in text for text in texts) or sentences > (1 if least_cells > 1 else 2):
        raise InputError(
            f"{where}, row {header.number}: this is the header, but the rows above it look like "
            "rows of the table.",
            "Move the header above them. If they are titles, leave an empty row under them.",
        )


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
