"""Reads an xlsx file's sheets with openpyxl, as the texts that a person sees in them."""

import io
import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat
from zipfile import ZipFile

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from baremo.domain.errors import InputError
from baremo.formats import limits
from baremo.formats.sheet import SheetRow, trimmed
from baremo.formats.text import read_bytes

_TAGS_PER_CELL = 5
# How a workbook spells a control character, and an underscore that would start such a spelling.
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005F)_")
_FORMAT_LITERALS = re.compile(r'"[^"]*"|\[[^\[\]]*\]|[\\_*].|general')
_LONGEST_FORMAT = 255
_LAST_DAY = 2_900_000


@dataclass(frozen=True)
class Sheet:
    name: str
    hidden: bool
    rows: list[SheetRow]


def read_sheets(path: Path, where: str) -> list[Sheet]:
    """Every sheet, without its blank rows. A cell merged over several rows is in each of them."""
    content = io.BytesIO(read_bytes(path, where))
    try:
        # openpyxl warns of the styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore"):
            return list(_sheets(content, _Budget(where)))
    except InputError:
        raise
    except Exception:  # on a damaged file, openpyxl raises almost any kind
        raise InputError(
            f"{where} is not an xlsx workbook, is damaged or has a password.",
            "Open it, and save it as an Excel workbook (.xlsx) with no password.",
        ) from None


@dataclass
class _Budget:
    """Counts what a workbook grows to as it is read, and refuses it past the limits."""

    where: str
    size: int = 0
    cells: int = 0
    characters: int = 0

    def spend(self, *, size: int = 0, cells: int = 0, characters: int = 0) -> None:
        self.size += size
        self.cells += cells
        self.characters += characters
        if self.size > limits.UNPACKED_BYTES:
            excess = f"unpacks to more than {limits.UNPACKED_BYTES // 10**6} MB"
        elif self.cells > limits.EXPANDED_VALUES:
            excess = f"has more than {limits.EXPANDED_VALUES:,} cells"
        elif self.characters > limits.EXPANDED_CHARACTERS:
            excess = f"holds more than {limits.EXPANDED_CHARACTERS:,} characters"
        else:
            return
        raise InputError(f"{self.where} {excess}.", "Split it, or copy its rows to a new workbook.")


class _GuardedArchive(ZipFile):
    """Checks each part that openpyxl opens, since openpyxl sets no limit of its own."""

    def __init__(self, content: IO[bytes], budget: _Budget) -> None:
        super().__init__(content)
        self._budget = budget
        self._checked: set[str] = set()

    def open(self, name: Any, *args: Any, **options: Any) -> IO[bytes]:
        if name not in self._checked:
            self._checked.add(name)
            self._budget.spend(size=self.getinfo(name).file_size)
            _check_xml(self.read(name), self._budget.where)
        return super().open(name, *args, **options)


def _check_xml(part: bytes, where: str) -> None:
    """Refuses a part that has too many tags, nests them too deep, or could declare entities."""
    if b"<!DOCTYPE" in part or b"\0" in part[:4]:
        raise ValueError("entities could be declared")
    _Budget(where).spend(cells=part.count(b"<") // _TAGS_PER_CELL)
    open_tags: list[str] = []

    def start(tag: str, _: object) -> None:
        open_tags.append(tag)
        if len(open_tags) > limits.NESTING:
            raise limits.too_deep(where)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_tags.pop()
    parser.Parse(part)


class _CellParser(WorkSheetParser):
    """openpyxl's streaming parser, which alone gives merged ranges without filling every gap."""

    where = ""

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        is_text = element.get("t") in ("str", "inlineStr")
        if cell["value"] is None and not is_text and element.find(FORMULA_TAG) is not None:
            raise InputError(
                f"{self.where}, cell {element.get('r')}: its formula has no stored result.",
                "Open the workbook and save it again, or type the value.",
            )
        return cell


def _sheets(content: IO[bytes], budget: _Budget) -> Iterator[Sheet]:
    reader = ExcelReader(content, read_only=True, keep_links=False)
    reader.archive = _GuardedArchive(content, budget)
    reader.read()
    if not reader.wb.sheetnames or len(reader.wb.sheetnames) < len(reader.parser.sheets):
        raise ValueError("openpyxl left out a sheet that it could not find")
    for sheet in reader.wb.worksheets:
        rows = []
        for number, texts in sorted(_texts(sheet, reader.shared_strings, budget).items()):
            budget.spend(cells=max(texts) // 10, characters=sum(map(len, texts.values())))
            cells = trimmed([texts.get(column, "") for column in range(1, max(texts) + 1)])
            if any(cells):
                rows.append(SheetRow(number, cells))
        yield Sheet(sheet.title, sheet.sheet_state != "visible", rows)


def _texts(sheet: Any, shared_strings: Any, budget: _Budget) -> dict[int, dict[int, str]]:
    """The text of each filled cell, by row and column."""
    rows = {}
    with sheet._get_source() as source:
        parser = _CellParser(source, shared_strings, data_only=True)
        parser.where = budget.where
        for number, cells in parser.parse():
            if row := {cell["column"]: text for cell in cells if (text := _text(sheet, cell))}:
                budget.spend(cells=len(row))
                rows[number] = row
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        if text := rows.get(merged.min_row, {}).get(merged.min_col, ""):
            budget.spend(cells=merged.max_row - merged.min_row)
            for number in range(merged.min_row + 1, merged.max_row + 1):
                if number in rows:
                    rows[number][merged.min_col] = text
    return rows


def _text(sheet: Any, cell: dict[str, Any]) -> str:
    match value := cell["value"]:
        case str():
            text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
            return unicodedata.normalize("NFC", text.replace("\r\n", "\n"))
        case bool():
            return "true" if value else "false"
        case int() | float():
            number_format = ReadOnlyCell(sheet, **cell).number_format or ""
            return _number_text(float(value), number_format, sheet.parent.epoch)
        case date() | time():
            return value.isoformat()
    return "" if value is None else str(value)


def _number_text(number: float, number_format: str, epoch: datetime) -> str:
    """Dates come out as ISO 8601, and a format such as `0000` keeps its leading zeros."""
    code = _FORMAT_LITERALS.sub("", number_format[:_LONGEST_FORMAT].lower())
    is_duration = number_format == "[h]:mm:ss"
    if re.search("[dyhs]", code) and not is_duration and 0 <= number < _LAST_DAY:
        moment = epoch + timedelta(seconds=round(number * 86_400))
        clock = f"{moment:%H:%M:%S}".removesuffix(":00")
        return clock if number < 1 else f"{moment:%Y-%m-%d} {clock}".removesuffix(" 00:00")
    if "%" in code:
        return f"{number * 100:.15g}%"
    return f"{number:.15g}".zfill(len(code) if set(code) == {"0"} else 0)
