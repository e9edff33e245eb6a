"""Logs in CSV or TSV. Unlike a case file, one is streamed, and a bad row costs only itself."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import orjson

from baremo.config.settings import IngestConfig
from baremo.formats.delimited import EXCEL_HINT, SEPARATORS
from baremo.formats.grid import HEADER_WITHIN
from baremo.stages.ingest import limits, streams
from baremo.stages.ingest.calls import Entry
from baremo.stages.ingest.faults import Unfinished, Unreadable
from baremo.stages.ingest.log_formats.flat import looks_like_a_name, usual_fields

_MOST_LINES_IN_A_ROW = 2000

# A row's first line, and its cells; None where it is malformed.
_Numbered = tuple[int, list[str] | None]


def delimited_entries(lines: Iterator[bytes | None], config: IngestConfig) -> Iterator[Entry]:
    top, texts = _top(None if line is None else streams.decode(line) for line in lines)
    separator, header_line, header = _header(top, config)
    for number, cells in _rows(texts, separator, len(header)):
        if number <= header_line or cells == header:
            continue
        if cells is None or any(cells[len(header) :]):
            yield number, None
        elif any(cells):
            padded = chain(cells, [""] * len(header))
            yield number, orjson.dumps(dict(zip(header, padded, strict=False)))


def _top(texts: Iterator[str | None]) -> tuple[list[str | None], Iterator[str | None]]:
    top: list[str | None] = []
    try:
        top.extend(islice(texts, HEADER_WITHIN))
    except Unfinished:
        return top, chain(top, streams.unfinished())
    return top, chain(top, texts)


def _header(top: list[str | None], config: IngestConfig) -> tuple[str, int, list[str]]:
    """The separator and the row, under any titles, that show the most names that we know."""
    mapped = set(config.fields.model_dump(exclude_none=True).values())
    readings = [
        (separator, number, _cells([line], separator) or [])
        for number, line in enumerate(top, 1)
        if line and not line.isspace() and not EXCEL_HINT.match(line)
        for separator in SEPARATORS
    ]

    def known(cells: list[str]) -> int:
        return len(usual_fields(tuple(cells))) + 2 * len(mapped.intersection(cells))

    if not any(known(cells) for _, _, cells in readings):
        readings = readings[: len(SEPARATORS)]
    separator, number, header = max(
        readings, key=lambda each: (known(each[2]), len(each[2])), default=(",", 0, [])
    )
    if readings and not known(header) and not all(map(looks_like_a_name, filter(None, header))):
        # Its first row may be data, which must not be shown as the fields' names.
        raise Unreadable(
            "is not JSON, and no header in it is known.",
            "Give the questions' column the header `question`, or write its header in "
            'baremo.toml:\n\n[ingest.fields]\nquestion = "HEADER"',
        )
    return ("\0" if len(header) == 1 else separator), number, header


def _rows(lines: Iterator[str | None], separator: str, width: int) -> Iterator[_Numbered]:
    """A quoted cell may span lines. If its quote never closes, only its first line is lost."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    numbered = enumerate(lines, 1)
    again: deque[tuple[int, str | None]] = deque()

    def following() -> tuple[int, str | None] | None:
        return again.popleft() if again else next(numbered, None)

    while taken := following():
        number, line = taken
        if line is None:
            yield number, None
            continue
        more: list[tuple[int, str | None]] = []
        cells = _cells(_continued(line, following, more), separator)
        ended = ((more[-1][1] if more else line) or "\n").endswith("\n")
        if not ended and (cells is None or len(cells) < width) and len(more) < HEADER_WITHIN:
            raise Unfinished
        if cells is None:
            again.extendleft(reversed(more))
        yield number, cells


def _continued(
    line: str,
    following: Callable[[], tuple[int, str | None] | None],
    more: list[tuple[int, str | None]],
) -> Iterator[str]:
    yield line
    while len(more) < _MOST_LINES_IN_A_ROW and (taken := following()):
        more.append(taken)
        yield taken[1] or ""


def _cells(lines: Iterable[str], separator: str) -> list[str] | None:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return [cell.replace("\r\n", "\n").strip(" \t\xa0\x1a\ufeff") for cell in next(reader, [])]
    except csv.Error:
        return None
