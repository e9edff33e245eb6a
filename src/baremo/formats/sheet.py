"""Finds the header in a sheet's cells, from CSV or xlsx, and names the rows under it."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.domain.text import one_line
from baremo.formats import limits
from baremo.formats.conflicts import MARKER, conflict_error
from baremo.formats.rows import HEADER_SCORE, Headers, Row

HEADER_WITHIN = 30
_MOST_WORDS_IN_A_HEADER = 4
_SPACES = " \t\u00a0"
_ERROR_VALUE = re.compile(
    r"#(N/[AD]|[¡¿]?(REF|VALUE|VALOR|DIV/0|NUM|NULL|NULO|SPILL|CALC|ERROR)!|¿?(NAME|NOMBRE)\?)"
)

# How much a row's cells look like a header: 0 if they name no known column.
HeaderScore = Callable[[list[str]], int]


class SheetRow(NamedTuple):
    number: int
    cells: list[str]


class FoundHeader(NamedTuple):
    """`at` is the header's index among the rows, past any titles."""

    at: int
    score: int


class _Section(NamedTuple):
    header: list[str]
    rows: list[SheetRow]


def trimmed(cells: Sequence[str]) -> list[str]:
    return [cell.strip(_SPACES) if cell.strip() else "" for cell in cells]


def find_header(
    rows: Sequence[SheetRow], score: HeaderScore, *, earliest: bool = True
) -> FoundHeader:
    """The best-scoring of the first rows; with `earliest`, the first that scores well enough.

    Where no row may be lost, the earliest is the safe choice: a later header is then refused.
    """
    scores = [score(row.cells) for row in rows[:HEADER_WITHIN]]
    for at, found in enumerate(scores if earliest else ()):
        if found == HEADER_SCORE and at and _continues_table(rows[at - 1], rows[at]):
            scores[at] = 0
        elif found >= HEADER_SCORE:
            best = at + 1 if at + 1 < len(scores) and scores[at + 1] > found else at
            return FoundHeader(best, scores[best])
    best = max(range(len(scores)), key=lambda at: (scores[at], scores[at] and len(rows[at].cells)))
    return FoundHeader(best, scores[best])


def named_rows(where: str, rows: Sequence[SheetRow], headers: Headers) -> Iterator[Row]:
    """The rows under the header. A sheet in which a row could be misread or lost is refused."""
    if not rows:
        return
    _refuse_conflict_markers(where, rows)
    at = find_header(rows, headers.score).at
    _refuse_rows_above(where, rows[:at], rows[at], headers)
    for header, section in _sections(where, rows[at:], headers):
        if len(header) > limits.COLUMNS:
            raise InputError(f"{where} has more than {limits.COLUMNS:,} columns.", "Delete some.")
        for number, cells in section:
            place = f"{where}, row {number}"
            _refuse_error_values(place, header, cells)
            filled = (pair for pair in zip(header, cells, strict=False) if all(pair))
            if (row := headers.named(place, filled)).cells:
                yield row
        _report_unnamed_column(where, header, section)


def _continues_table(above: SheetRow, row: SheetRow) -> bool:
    """Whether the row is more data, in which a cell such as `Consulta` is only a value."""
    is_as_full = _filled(above.cells) >= _filled(row.cells) > 1
    return above.number == row.number - 1 and is_as_full and not _is_title(above)


def _is_title(row: SheetRow) -> bool:
    return row.cells[0].startswith("#") or row.cells[0].endswith(":")


def _main_column(header: list[str], headers: Headers) -> int:
    for column_of in (headers.known, headers.likely):
        if headers.main in (columns := list(map(column_of, header))):
            return columns.index(headers.main)
    return 0


def _sections(where: str, rows: Sequence[SheetRow], headers: Headers) -> list[_Section]:
    """Splits a table at each repeat of its header, and leaves out the sections' titles."""
    first = rows[0].cells
    sections, skipped = [_Section(first, [])], []
    main = _main_column(first, headers)
    for row in rows[1:]:
        header, body = sections[-1]
        if row.cells in (first, header) or _is_header(row.cells, main, headers):
            if body and _ends_in_a_title(sections[-1], main):
                skipped.append(body.pop().number)
            sections.append(_Section(_respelt(where, row, first, headers), []))
            skipped += [] if row.cells == first else [row.number]
            main = _main_column(sections[-1].header, headers)
        elif main and _is_subtitle(row.cells, header, headers):
            skipped.append(row.number)
        else:
            body.append(row)
    if skipped:
        numbers = one_line(", ".join(map(str, skipped)), 100)
        notice(f"{where}: read as a section's title or header: row {numbers}.")
    return sections


def _is_header(cells: list[str], main: int, headers: Headers) -> bool:
    """Values such as `Consulta` and `Crítico` are headers too, so two of them are not enough."""
    under_main = "".join(cells[main : main + 1])
    if len(under_main.partition("(")[0].split()) > _MOST_WORDS_IN_A_HEADER:
        return False
    return headers.score(cells) > HEADER_SCORE + (0 if headers.likely(under_main) else 1)


def _respelt(where: str, row: SheetRow, first: list[str], headers: Headers) -> list[str]:
    """A later header in the spelling of the first. One of another kind of table is refused."""
    if row.cells == first:
        return first
    spellings = {headers.likely(cell): cell for cell in reversed(first) if headers.likely(cell)}
    columns = [headers.likely(cell) for cell in row.cells]
    if len(spellings.keys() & columns) < 2:
        raise InputError(
            f"{where}, row {row.number}: a second table starts here, under another header.",
            "Put its rows under the first header, or move it to a sheet or file of its own.",
        )
    return [
        spellings.get(column, cell) if columns.count(column) == 1 else cell
        for column, cell in zip(columns, row.cells, strict=True)
    ]


def _ends_in_a_title(section: _Section, main: int) -> bool:
    """Under the main column, a lone cell may also be a row with nothing else filled in."""
    *others, last = section.rows
    if _filled(last.cells) > 1 or _filled(section.header) == 1 or "?" in "".join(last.cells):
        return False
    if not any(last.cells[main : main + 1]):
        return True
    is_set_apart = bool(others) and others[-1].number < last.number - 1
    return is_set_apart or all(_filled(row.cells) > 1 for row in others)


def _is_subtitle(cells: list[str], header: list[str], headers: Headers) -> bool:
    """Whether the row has only a text in its first cell, under an id or an unknown column."""
    if _filled(cells) > 1 or _filled(header) < 3 or "?" in cells[0]:
        return False
    is_text = " " in cells[0] or cells[0].isalpha()
    return is_text and headers.likely(header[0]) in (None, "id")


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _refuse_conflict_markers(where: str, rows: Sequence[SheetRow]) -> None:
    """Git's markers survive when a conflicted CSV is opened and saved in Excel."""
    for number, cells in rows:
        if MARKER.fullmatch(cells[0]) and not any(cells[1:]):
            raise conflict_error(f"{where}, row {number}")


def _refuse_rows_above(
    where: str, above: Sequence[SheetRow], header: SheetRow, headers: Headers
) -> None:
    """Sorting a sheet with its header moves rows above it, where they would pass for titles."""
    main = _main_column(header.cells, headers)
    least_cells = min(_filled(header.cells), 2)
    # An empty row sets a title apart, so only the rows that touch the header count.
    touching = [row for n, row in enumerate(above) if row.number == header.number - len(above) + n]
    texts = [
        row.cells[main]
        for row in touching
        if main < len(row.cells) and _filled(row.cells) >= least_cells
        if not _is_title(row)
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


def _report_unnamed_column(where: str, header: list[str], body: Sequence[SheetRow]) -> None:
    unnamed = [column for column, name in enumerate(header) if not name]
    for number, cells in body:
        stray = [cells[column] for column in unnamed if column < len(cells)] + cells[len(header) :]
        # pandas writes its row numbers under no header.
        if any(cell and not cell.isdigit() for cell in stray):
            notice(f"{where}, row {number}: a column has no header, so it is not read.")
            return
