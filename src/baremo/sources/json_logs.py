"""Records from a log in JSON: one a line, or a document of any layout."""

import json
import re
from collections.abc import Iterator

from baremo.formats.json_text import parse_lenient
from baremo.formats.mixed_text import LogDecoder, escape_strays, has_strays, read_strays
from baremo.sources import streams
from baremo.sources.base import Record, Unfinished, Unreadable

_LINES_LOOKED_AT = 50
_MOST_FAULTS_IN_A_DOCUMENT = 1000
# What a logger writes before the record: `2026-01-31 09:00:00 INFO {"...`.
_STAMP = re.compile(rb'\[?\d{4}-\d\d-\d\d[^{"\n]{0,200}(?=\{")')
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\x00\x1a\x1e\ufeff]*")
_AROUND_A_LINE = b" \t\r\n,\x00\x1a\x1e"


def is_document(start: bytes, *, is_whole_file: bool) -> bool:
    """An array, an object that goes on below, or a sole line, which may hold several objects."""
    top = _top_lines(start)
    if sum(line.startswith(b"{") and line.endswith(b"}") for line in top) > 1:
        return False
    if top[0].startswith(b"{"):
        return top[0].endswith((b"{", b"[", b",")) or (is_whole_file and len(top) == 1)
    return re.match(rb"\[\s*([\[{\]]|$)", top[0]) is not None


def is_json_lines(start: bytes) -> bool:
    top = _top_lines(start)
    return top[0].startswith(b"{") or any(
        line.lstrip().startswith(b'{"') or _STAMP.match(line) for line in top
    )


def line_records(chunks: Iterator[bytes], decoder: LogDecoder) -> Iterator[Record]:
    for number, line in enumerate(streams.lines(chunks), 1):
        if line is None:
            yield Record.malformed(number)
        elif raw := line.strip(_AROUND_A_LINE):
            if not raw.startswith(b"{"):
                raw = _without_prefix(raw)
            if decoder.is_utf8:
                record = Record(number, raw)
            else:
                record = _parsed_record(number, raw, decoder.decode(raw))
            if not line.endswith(b"\n") and record.value is None:
                raise Unfinished
            yield record


def document_records(chunks: Iterator[bytes], decoder: LogDecoder) -> Iterator[Record]:
    """The items of an array, or objects one after another. A broken one costs only itself."""
    text = escape_strays(streams.read_whole(chunks))
    scanner = json.JSONDecoder(strict=False)
    start = end = faults = 0
    number = 1
    while (between := _BETWEEN_RECORDS.match(text, end)) and between.end() < len(text):
        number += text.count("\n", start, between.end())
        start = between.end()
        try:
            end = scanner.raw_decode(text, start)[1]
        except (ValueError, RecursionError) as error:
            faults += 1
            end = _next_record(text, start)
            if end == len(text) and _ends_early(text, start, error):
                raise Unfinished from None
            if faults > _MOST_FAULTS_IN_A_DOCUMENT:
                raise Unreadable("is not JSON.", "Write it as JSONL, one record a line.") from None
            yield Record.malformed(number)
        else:
            yield _item_record(number, text[start:end], decoder)


def _top_lines(start: bytes) -> list[bytes]:
    lines = start.lstrip().split(b"\n", _LINES_LOOKED_AT)[:_LINES_LOOKED_AT]
    return [line.rstrip() for line in lines if line.strip()] or [b""]


def _without_prefix(line: bytes) -> bytes:
    stamp = _STAMP.match(line)
    return line[stamp.end() :] if stamp else line.removeprefix(b"\xef\xbb\xbf")


def _item_record(number: int, text: str, decoder: LogDecoder) -> Record:
    if not has_strays(text):
        return Record(number, text.encode())
    return _parsed_record(number, read_strays(text).encode(), read_strays(text, decoder.code_page))


def _parsed_record(number: int, raw: bytes, text: str) -> Record:
    try:
        return Record(number, raw, parse_lenient(text))
    except ValueError:
        return Record(number, raw, None)


def _next_record(text: str, broken: int) -> int:
    """Where a later line opens an object at the same depth as the broken one."""
    before = text[text.rfind("\n", 0, broken) + 1 : broken]
    found = text.find(f"\n{before if before.isspace() else ''}{{", broken)
    return len(text) if found < 0 else found


def _ends_early(text: str, start: int, error: Exception) -> bool:
    """Whether the last object is broken only because the text stops."""
    if not isinstance(error, json.JSONDecodeError) or text[start] != "{":
        return False
    one_ended_line = text.find("\n", start) == len(text) - 1
    left = text[error.pos :].strip()
    cut = error.msg.startswith("Unterminated") or re.fullmatch(r"[\w\\.+-]{0,12}", left)
    return bool(cut) and not one_ended_line
