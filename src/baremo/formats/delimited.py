"""CSV and TSV, whatever the separator."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from baremo.domain.errors import InputError
from baremo.formats import limits
from baremo.formats.conflicts import with_marks_unescaped
from baremo.formats.grid import HEADER_WITHIN, Line, find_header, grid_rows, line_unless_blank
from baremo.formats.rows import Headers, Row

SEPARATORS = (",", ";", "\t", "|")
EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?[,;\t]*\r?\n', re.IGNORECASE)
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")


def inert(text: str) -> str:
    """The text with an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def _without_inert_mark(cell: str) -> str:
    cell = with_marks_unescaped(cell)
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def delimited_rows(where: str, text: str, headers: Headers) -> Iterator[Row]:
    if hint := EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = _separator(text, headers)
    lines = list(_lines(where, text, separator))
    if lines:
        _refuse_overflow(where, lines[find_header(lines, headers).at :])
    return grid_rows(where, lines, headers)


def _lines(where: str, text: str, separator: str) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    records = csv.reader(
        io.StringIO(text, newline="\n"), delimiter=separator, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, cells in enumerate(records, 1):
            # The csv module's own limit is the whole process's, and reading a log raises it.
            if sum(map(len, cells)) > limits.LINE_CHARACTERS:
                raise limits.too_long(f"{where}, row {number}")
            if line := line_unless_blank(number, [_without_inert_mark(cell) for cell in cells]):
                yield line
    except csv.Error as error:
        place = f"{where}, row {number + 1}"
        if "field limit" in str(error):
            raise limits.too_long(place) from None
        raise InputError(
            f"{place}: a quote is not closed, or text follows a closing quote.",
            'Put the whole cell in quotes, and double those inside it: "He said ""no""".',
        ) from None


def _separator(text: str, headers: Headers) -> str:
    return max(SEPARATORS, key=lambda separator: _fit(text, separator, headers))


def _fit(text: str, separator: str, headers: Headers) -> tuple[int, int, bool]:
    """The best separator shows the most known headers, then the most columns, then fits all."""
    lines: list[Line] = []
    with suppress(InputError):
        lines.extend(islice(_lines("", text, separator), HEADER_WITHIN))
    if not lines:
        return -1, 0, False
    at, likeness = find_header(lines, headers)
    width = len(lines[at].cells)
    return likeness, width, width == 1 and _is_one_column(text, separator)


def _is_one_column(text: str, separator: str) -> bool:
    with suppress(InputError):
        return all(len(line.cells) == 1 for line in _lines("", text, separator))
    return False


def _refuse_overflow(where: str, table: list[Line]) -> None:
    """A separator in an unquoted text moves every later cell under the wrong header."""
    width = len(table[0].cells)
    named = max(column for column, name in enumerate(table[0].cells, 1) if name)
    padded = any(len(line.cells) > width and not any(line.cells[named:]) for line in table[1:2])
    for number, cells in table[1:]:
        if len(cells) > width and (any(cells[named:]) or not padded):
            raise InputError(
                f"{where}, row {number}: it has {len(cells)} cells, and the header has {width}.",
                "Put quotes around a text that holds the separator, or name the column.",
            )
