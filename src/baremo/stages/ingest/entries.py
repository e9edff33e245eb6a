"""Any log as numbered pieces of JSON, whatever holds them. The kind is told by content."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from baremo.config.settings import IngestConfig
from baremo.stages.ingest import limits, streams
from baremo.stages.ingest.calls import Entry
from baremo.stages.ingest.delimited import delimited_entries
from baremo.stages.ingest.faults import Unfinished, Unreadable
from baremo.stages.ingest.parquet import parquet_entries
from baremo.stages.ingest.sources import LogSource
from baremo.stages.ingest.workbook import workbook_entries

_LOOKED_AT = 4 * limits.MEGABYTE
_LINES_LOOKED_AT = 50
_MOST_FAULTS_IN_A_DOCUMENT = 1000
# What a logger writes before the record: `2026-01-31 09:00:00 INFO {"...`.
_STAMP = re.compile(rb'\[?\d{4}-\d\d-\d\d[^{"\n]{0,200}(?=\{")')
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\x00\x1a\x1e\ufeff]*")
_AROUND_A_LINE = b" \t\r\n,\x00\x1a\x1e"
# zip, bzip2, xz, Zstandard and xls.
_OTHER_ARCHIVES = (b"PK\x03\x04", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"\xd0\xcf\x11\xe0")


def entries(source: LogSource, config: IngestConfig) -> Iterator[Entry]:
    """Raises Unfinished after the last whole entry, if a half-written one follows."""
    start, chunks = streams.peek(streams.unpacked(source.chunks()))
    if start.startswith(b"PAR1"):
        yield from parquet_entries(source, chunks)
    elif source.path and source.path.suffix.lower() == ".xlsx":
        yield from workbook_entries(source.path, config)
    elif start.startswith(_OTHER_ARCHIVES):
        raise Unreadable(
            "is packed in a way that is not read.",
            "Unpack it, or save it as JSONL, CSV, xlsx or Parquet. Only gzip is read packed.",
        )
    else:
        yield from _text_entries(streams.as_utf8(chunks), config)


def _text_entries(chunks: Iterator[bytes], config: IngestConfig) -> Iterator[Entry]:
    start, chunks = streams.peek(chunks, _LOOKED_AT)
    top = start.lstrip().split(b"\n", _LINES_LOOKED_AT)[:_LINES_LOOKED_AT]
    top = [line.rstrip() for line in top if line.strip()] or [b""]
    if not _has_whole_lines(top) and _opens_document(top, is_all=len(start) < _LOOKED_AT):
        return _document_entries(chunks)
    if top[0].startswith(b"{") or any(map(_opens_record, top)):
        return _line_entries(chunks)
    return delimited_entries(streams.lines(chunks), config)


def _opens_document(top: list[bytes], *, is_all: bool) -> bool:
    """An array, an object that goes on below, or a sole line, which may hold several objects."""
    if top[0].startswith(b"{"):
        return top[0].endswith((b"{", b"[", b",")) or (is_all and len(top) == 1)
    return re.match(rb"\[\s*([\[{\]]|$)", top[0]) is not None


def _opens_record(line: bytes) -> bool:
    return line.lstrip().startswith(b'{"') or _STAMP.match(line) is not None


def _has_whole_lines(lines: list[bytes]) -> bool:
    whole = (line for line in lines if line.startswith(b"{") and line.endswith(b"}"))
    return len(list(islice(whole, 2))) == 2


def _line_entries(chunks: Iterator[bytes]) -> Iterator[Entry]:
    for number, line in enumerate(streams.lines(chunks), 1):
        if line is None:
            yield number, None
        elif content := line.strip(_AROUND_A_LINE):
            if not content.startswith(b"{"):
                content = _without_prefix(content)
            if not line.endswith(b"\n") and not _is_whole(content):
                raise Unfinished
            yield number, content


def _without_prefix(line: bytes) -> bytes:
    stamp = _STAMP.match(line)
    return line[stamp.end() :] if stamp else line.removeprefix(b"\xef\xbb\xbf")


def _is_whole(content: bytes) -> bool:
    try:
        json.loads(streams.decode(content), strict=False)
    except ValueError:
        return False
    except RecursionError:
        pass
    return True


def _document_entries(chunks: Iterator[bytes]) -> Iterator[Entry]:
    """The items of an array, or objects one after another, however they are laid out."""
    text = streams.decode(streams.whole(chunks))
    decoder = json.JSONDecoder(strict=False)
    start = end = faults = 0
    number = 1
    while (between := _BETWEEN_RECORDS.match(text, end)) and between.end() < len(text):
        number += text.count("\n", start, between.end())
        start = between.end()
        try:
            end = decoder.raw_decode(text, start)[1]
            yield number, text[start:end].encode()
        except (ValueError, RecursionError) as error:
            faults += 1
            end = _next_record(text, start)
            if end == len(text) and _ends_early(text, start, error):
                raise Unfinished from None
            if faults > _MOST_FAULTS_IN_A_DOCUMENT:
                raise Unreadable("is not JSON.", "Write it as JSONL, one record a line.") from None
            yield number, None


def _next_record(text: str, broken: int) -> int:
    """Where a later line opens an object at the same depth as the broken one."""
    before = text[text.rfind("\n", 0, broken) + 1 : broken]
    found = text.find(f"\n{before if before.isspace() else ''}{{", broken)
    return len(text) if found < 0 else found


def _ends_early(text: str, start: int, error: Exception) -> bool:
    if not isinstance(error, json.JSONDecodeError) or text[start] != "{":
        return False
    one_ended_line = text.find("\n", start) == len(text) - 1
    left = text[error.pos :].strip()
    cut = error.msg.startswith("Unterminated") or re.fullmatch(r"[\w\\.+-]{0,12}", left)
    return bool(cut) and not one_ended_line
