"""Tables as text: Markdown, CSV with any usual separator, and columns lined up with spaces."""

import re
from collections.abc import Iterable, Iterator

from baremo.privacy.structure.nodes import Leaf, Node
from baremo.privacy.structure.places import is_cue, is_header

_LINE = re.compile(r'(?:(?<![^,;\t\n])"[^"]{0,1000}+"(?![^,;\t\r\n])|[^\n])++|(?<=\n)(?=\n)')
_RULE = re.compile(r"[\s|:+=─-╿-]*+")
# A Markdown table whose line breaks have become spaces.
_ON_ONE_LINE = re.compile(r"\| \| ?:?---")
_LEAD_IN = re.compile(r'[^|│,;\t:"]{1,120}+: ')
_BARS, _SPACES = "[|│┃]", "  +"
_SEPARATORS = {mark: re.compile(mark) for mark in (_BARS, "\t", ";", ",", _SPACES)}
_QUOTED = re.compile(r' ?"((?:[^"]|"")*+)"')
_DIGIT = re.compile(r"\d")
_MOST_WORDS = 6


def read_tables(text: str) -> Iterator[Node]:
    rows: list[list[Leaf]] = []
    mark = ""
    if _ON_ONE_LINE.search(text):
        text = text.replace("| |", "|\n|")
    for line in _LINE.finditer(text):
        if _is_rule(line[0]):
            continue
        if rows and len(row := _cells(text, *line.span(), mark)) > 1:
            rows.append(row)
            continue
        yield from _table(text, rows, mark)
        lead_in = _LEAD_IN.match(text, *line.span())
        mark, rows = _first_row(text, lead_in.end() if lead_in else line.start(), line.end())
    yield from _table(text, rows, mark)


def with_headers(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """For a text that is masked line by line: each line, after its table's header if it has one."""
    header, mark, width = "", "", 0
    for line in lines:
        if header and (_is_rule(line) or len(_cells(line, 0, len(line), mark)) == width):
            yield header, line
            continue
        mark, rows = _first_row(line, 0, len(line))
        is_one = rows and is_header(rows[0]) and not _DIGIT.search(line)
        # Prose has a comma and a space.
        header, width = (line, len(rows[0])) if is_one and ", " not in line else ("", 0)
        yield "", line


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line) and line.strip())


def _first_row(text: str, start: int, end: int) -> tuple[str, list[list[Leaf]]]:
    for mark, separator in _SEPARATORS.items():
        if separator.search(text, start, end) and len(row := _cells(text, start, end, mark)) > 1:
            short = all(cell.count(" ") < _MOST_WORDS for cell in row)
            if mark in (_BARS, "\t") or (short and (is_header(row) or is_cue(row[0]))):
                return mark, [row]
    return "", []


def _cells(text: str, start: int, end: int, mark: str) -> list[Leaf]:
    cells = []
    while start <= end:
        quoted = _QUOTED.match(text, start, end) if mark != _BARS else None
        separator = _SEPARATORS[mark].search(text, quoted.end() if quoted else start, end)
        stop = separator.start() if separator else end
        cells.append(Leaf(text, *quoted.span(1)) if quoted else Leaf(text, start, stop))
        start = separator.end() if separator else end + 1
    if mark in (_BARS, _SPACES):
        return cells[not cells[0] : len(cells) - (not cells[-1])]
    return cells


def _table(text: str, rows: list[list[Leaf]], mark: str) -> Iterator[Node]:
    if not rows:
        return
    first, *others = rows
    if mark == _SPACES:  # a data frame's index has no header
        others = [row[1:] if len(row) == len(first) + 1 else row for row in others]
    if mark in ",;" and text.startswith(f"{mark} ", first[0].start + len(first[0])):
        # Prose has such commas too.
        others = [row for row in others if len(row) == len(first) and _DIGIT.search("".join(row))]
    if others or mark == _BARS:
        yield [list(row) for row in (first, *others)]
