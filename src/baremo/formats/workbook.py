"""An xlsx workbook's sheets as the texts that a person sees in them.

Read here, not by a data-frame reader, since those take a merged cell, an error and a formula that
was never worked out for an empty cell: a case would silently stop being critical.
"""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.formats import limits
from baremo.formats.cell_formats import BUILT_IN_FORMATS, shown_number, shown_text
from baremo.formats.grid import Line, find_header, grid_rows, line_unless_blank
from baremo.formats.rows import LIKE_A_HEADER, Headers, Row
from baremo.formats.text import read_bytes

_ADDRESS = re.compile(r"([A-Z]{1,3})(\d{1,7})")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, ParseError, EOFError, OSError),
    *(LookupError, ValueError, RuntimeError, ArithmeticError),
)
_TAGS_A_CELL = 5
_Cells = dict[int, dict[int, str]]


@dataclass(frozen=True)
class _Sheet:
    name: str
    hidden: bool
    lines: list[Line]


def workbook_rows(path: Path, where: str, headers: Headers) -> Iterator[Row]:
    for place, sheet, is_table in _sorted_sheets(path, where, headers):
        if is_table:
            rows = list(grid_rows(place, sheet.lines, headers))
            if not rows and place != where:
                notice(f"{place} has no rows under its header.")
            yield from rows
        elif not sheet.hidden and _lists_questions(sheet, headers):
            raise InputError(
                f"{place} seems to hold more rows of the table, but has no known header.",
                "Give it the header of the other sheets, or hide it to leave it out.",
            )
        else:
            _tell_of_unread(place, sheet)


def workbook_tables(path: Path, where: str, headers: Headers) -> Iterator[tuple[str, list[Line]]]:
    """The place and lines of each sheet that is read."""
    for place, sheet, is_table in _sorted_sheets(path, where, headers):
        if is_table:
            yield place, sheet.lines
        else:
            _tell_of_unread(place, sheet)


def _sorted_sheets(path: Path, where: str, headers: Headers) -> Iterator[tuple[str, _Sheet, bool]]:
    """Tables are the visible sheets with a known header, or else those that start as the first."""
    sheets = [sheet for sheet in _read_sheets(path, where) if sheet.lines]
    visible = [sheet for sheet in sheets if not sheet.hidden]
    tables = [s for s in visible if find_header(s.lines, headers).likeness >= LIKE_A_HEADER]
    tables = tables or [s for s in visible if s.lines[0].cells == visible[0].lines[0].cells]
    for sheet in sheets:
        place = f"{where}, sheet '{sheet.name}'" if len(sheets) > 1 else where
        yield place, sheet, any(sheet is table for table in tables)


def _lists_questions(sheet: _Sheet, headers: Headers) -> bool:
    """Whether its first row nearly names the main column, or half of its rows ask something."""
    nearest = (headers.nearest(cell) for cell in sheet.lines[0].cells)
    if len(sheet.lines) > 1 and any(n and headers.known(n) == headers.main for n in nearest):
        return True
    asking = sum(any(cell.endswith("?") for cell in line.cells) for line in sheet.lines)
    return asking * 2 >= len(sheet.lines)


def _tell_of_unread(place: str, sheet: _Sheet) -> None:
    why = "it is hidden" if sheet.hidden else "it has no known header"
    notice(f"{place} is not read: {why}.")


def _read_sheets(path: Path, where: str) -> list[_Sheet]:
    content = read_bytes(path, where)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return _Workbook(archive, where).sheets()
    except _DAMAGE:
        raise InputError(
            f"{where} is not an xlsx workbook, is damaged or has a password.",
            "Open it, and save it as an Excel workbook (.xlsx) with no password.",
        ) from None


class _Workbook:
    def __init__(self, archive: zipfile.ZipFile, where: str) -> None:
        self._archive = archive
        self._where = where
        self._unpacked = self._values = self._characters = 0
        self._main = next(iter(self._related("", "officeDocument").values()))
        self._texts = [
            _rich_text(item)
            for part in self._related(self._main, "sharedStrings").values()
            for item in self._elements(part, "si")
        ]
        self._formats = self._read_formats()
        self._from_1904 = any(
            settings.get("date1904") in ("1", "true")
            for settings in self._elements(self._main, "workbookPr")
        )

    def sheets(self) -> list[_Sheet]:
        parts = self._related(self._main, "worksheet")
        sheets = []
        for sheet in self._elements(self._main, "sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
            if link in parts:
                hidden = sheet.get("state", "visible") != "visible"
                sheets.append(_Sheet(sheet.get("name", ""), hidden, self._lines(parts[link])))
        return sheets

    def _elements(self, part: str, *names: str) -> Iterator[Element]:
        self._unpacked += self._archive.getinfo(part).file_size
        if self._unpacked > limits.UNPACKED_BYTES:
            raise self._too_large(f"unpacks to more than {limits.UNPACKED_BYTES // 10**6} MB")
        content = self._archive.read(part)
        if b"<!DOCTYPE" in content or b"\0" in content[:4]:
            raise ValueError("entities could be declared")
        if content.count(b"<") > limits.EXPANDED_VALUES * _TAGS_A_CELL:
            raise self._too_large(f"has more than {limits.EXPANDED_VALUES:,} cells")
        depth = 0
        for event, element in iterparse(io.BytesIO(content), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > limits.NESTING:
                raise limits.too_deep(self._where)
            if event == "end" and _name(element) in names:
                yield element
                element.clear()

    def _related(self, part: str, kind: str) -> dict[str, str]:
        folder, name = posixpath.split(part)
        links = self._elements(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship")
        return {
            link.attrib["Id"]: posixpath.normpath(
                posixpath.join(folder, link.attrib["Target"])
            ).lstrip("/")
            for link in links
            if link.attrib["Type"].endswith(f"/{kind}")
        }

    def _read_formats(self) -> dict[str, str]:
        codes, formats = dict(BUILT_IN_FORMATS), {}
        for part in self._related(self._main, "styles").values():
            for element in self._elements(part, "numFmt", "cellXfs"):
                if _name(element) == "numFmt":
                    codes[element.get("numFmtId", "")] = element.get("formatCode", "")
                for number, style in enumerate(element):
                    formats[str(number)] = codes.get(style.get("numFmtId", ""), "")
        return formats

    def _lines(self, part: str) -> list[Line]:
        cells: _Cells = {}
        number = 0
        for element in self._elements(part, "row", "mergeCell"):
            if _name(element) == "row":
                number = int(element.get("r", number + 1))
                if row := self._row(element):
                    cells[number] = row
            else:
                self._fill_down(cells, element.attrib["ref"])
        lines = []
        for number, row in sorted(cells.items()):
            self._count_toward_limits(max(row) // 10, sum(map(len, row.values())))
            lines.append(
                line_unless_blank(number, [row.get(column, "") for column in range(max(row) + 1)])
            )
        return [line for line in lines if line]

    def _row(self, element: Element) -> dict[int, str]:
        row, column = {}, -1
        for cell in element:
            column = _position(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
            if len(cell) and (text := self._text(cell)):
                row[column] = text
        self._count_toward_limits(len(row), 0)
        return row

    def _text(self, cell: Element) -> str:
        parts = {_name(part): part for part in cell}
        kind = cell.get("t", "n")
        value = (parts["v"].text or "") if "v" in parts else ""
        if "is" in parts:
            return _rich_text(parts["is"])
        if "f" in parts and not value and kind != "str":
            raise InputError(
                f"{self._where}, cell {cell.get('r')}: its formula has no stored result.",
                "Open the workbook and save it again, or type the value.",
            )
        if not value or kind not in ("s", "b", "n"):
            return shown_text(value)
        if kind == "s":
            return self._texts[int(value)]
        if kind == "b":
            return "true" if value == "1" else "false"
        return shown_number(float(value), self._formats.get(cell.get("s", ""), ""), self._from_1904)

    def _fill_down(self, cells: _Cells, merged: str) -> None:
        """A cell that is merged over several rows belongs to each of them."""
        first, _, last = merged.partition(":")
        (top, column), (bottom, _) = _position(first), _position(last or first)
        if text := cells.get(top, {}).get(column):
            self._count_toward_limits(max(bottom - top, 0), 0)
            for number in range(top + 1, bottom + 1):
                if number in cells:
                    cells[number][column] = text

    def _count_toward_limits(self, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > limits.EXPANDED_VALUES:
            raise self._too_large(f"has more than {limits.EXPANDED_VALUES:,} cells")
        if self._characters > limits.EXPANDED_CHARACTERS:
            raise self._too_large(f"holds more than {limits.EXPANDED_CHARACTERS:,} characters")

    def _too_large(self, how: str) -> InputError:
        return InputError(f"{self._where} {how}.", "Split it, or copy its rows to a new workbook.")


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _rich_text(item: Element) -> str:
    runs = (part for child in item for part in (child if _name(child) == "r" else [child]))
    return shown_text("".join(run.text or "" for run in runs if _name(run) == "t"))


def _position(address: str) -> tuple[int, int]:
    if not (match := _ADDRESS.fullmatch(address)):
        raise ValueError("not a cell's address")
    column = 0
    for letter in match[1]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(match[2]), column - 1
