"""Parses text tables: Markdown, CSV with any usual separator, and space-aligned columns."""

import re
from collections.abc import Iterable, Iterator

from baremo.privacy.structure.contexts import is_cue, is_header
from baremo.privacy.structure.nodes import Leaf, Node

_LINE = re.compile(r'(?:(?<![^,;\t\n])"[^"]{0,1000}+"(?![^,;\t\r\n])|[^\n])++|(?<=\n)(?=\n)')
_RULE = re.compile(r"[\s|:+=─-╿-]*+")
# A Markdown table whose line breaks have become spaces.
_ON_ONE_LINE = re.compile(r"\| \| ?:?---")
_LEAD_IN = re.compile(r'[^|│,;\t:"]{1,120}+: ')
_BARS, _SPACES = "[|│┃]", "  +"
_SEPARATORS = {separator: re.compile(separator) for separator in (_BARS, "\t", ";", ",", _SPACES)}
_QUOTED = re.compile(r' ?"((?:[^"]|"")*+)"')
_DIGIT = re.compile(r"\d")
_MOST_WORDS = 6


def read_tables(text: str) -> Iterator[Node]:
    rows: list[list[Leaf]] = []
    separator = ""
    if _ON_ONE_LINE.search(text):
        text = text.replace("| |", "|\n|")
    for line in _LINE.finditer(text):
        if _is_rule(line[0]):
            continue
        if rows and len(row := _cells(text, *line.span(), separator)) > 1:
            rows.append(row)
            continue
        yield from _table(text, rows, separator)
        lead_in = _LEAD_IN.match(text, *line.span())
        separator, rows = _first_row(text, lead_in.end() if lead_in else line.start(), line.end())
    yield from _table(text, rows, separator)


def with_headers(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pair each line with its table's header, or with an empty text, to mask line by line."""
    header, separator, width = "", "", 0
    for line in lines:
        if header and (_is_rule(line) or len(_cells(line, 0, len(line), separator)) == width):
            yield header, line
            continue
        separator, rows = _first_row(line, 0, len(line))
        starts_table = rows and is_header(rows[0]) and not _DIGIT.search(line)
        # A comma followed by a space suggests prose.
        header, width = (line, len(rows[0])) if starts_table and ", " not in line else ("", 0)
        yield "", line


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line) and line.strip())


def _first_row(text: str, start: int, end: int) -> tuple[str, list[list[Leaf]]]:
    """The separator and the first row, if this line can start a table."""
    for separator, regex in _SEPARATORS.items():
        if regex.search(text, start, end) and len(row := _cells(text, start, end, separator)) > 1:
            short = all(cell.count(" ") < _MOST_WORDS for cell in row)
            if separator in (_BARS, "\t") or (short and (is_header(row) or is_cue(row[0]))):
                return separator, [row]
    return "", []


def _cells(text: str, start: int, end: int, separator: str) -> list[Leaf]:
    cells = []
    while start <= end:
        quoted = _QUOTED.match(text, start, end) if separator != _BARS else None
        found = _SEPARATORS[separator].search(text, quoted.end() if quoted else start, end)
        stop = found.start() if found else end
        cells.append(Leaf(text, *quoted.span(1)) if quoted else Leaf(text, start, stop))
        start = found.end() if found else end + 1
    if separator in (_BARS, _SPACES):
        return cells[not cells[0] : len(cells) - (not cells[-1])]
    return cells


def _table(text: str, rows: list[list[Leaf]], separator: str) -> Iterator[Node]:
    if not rows:
        return
    first, *others = rows
    if separator == _SPACES:  # a data frame's index has no header
        others = [row[1:] if len(row) == len(first) + 1 else row for row in others]
    if separator in ",;" and text.startswith(f"{separator} ", first[0].start + len(first[0])):
        # This could be prose, so keep only the rows that look like data.
        others = [row for row in others if len(row) == len(first) and _DIGIT.search("".join(row))]
    if others or separator == _BARS:
        yield [list(row) for row in (first, *others)]
