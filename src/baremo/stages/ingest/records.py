"""From a log's entries to its calls, leaving out those that were read before."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import orjson

from baremo.config.settings import IngestConfig
from baremo.formats.json_text import parse_lenient
from baremo.formats.json_values import embedded_json
from baremo.formats.limits import WRAPPINGS
from baremo.stages.ingest.calls import Call, Entry
from baremo.stages.ingest.faults import Unfinished, Unreadable
from baremo.stages.ingest.log_formats.detect import FormatReader
from baremo.stages.ingest.marks import HEAD_RECORDS, Hasher, Head, Seen
from baremo.stages.ingest.streams import decode, unfinished

_NUMBERS_SHOWN = 20
_HEAD_WITHIN = 1000
_FIELDS_NOTED = 200
# Under which an API or an exporter lists its records.
_OF_TRACES = ("spans", "runs", "traces", "observations")
_LISTS = (
    *(*_OF_TRACES, "data", "logs", "records", "items", "results", "rows", "events", "logEvents"),
    *("entries", "hits", "conversations", "questions"),
)
_PROSE = re.compile(r"[^\W\d] [^\W\d]")


@dataclass
class Skipped:
    """How many lines, and the numbers of the first few."""

    count: int = 0
    lines: list[int] = field(default_factory=list)

    def add(self, number: int) -> None:
        self.count += 1
        if len(self.lines) < _NUMBERS_SHOWN and number not in self.lines:
            self.lines.append(number)


@dataclass
class Reading:
    """What became of one file's records."""

    records: int = 0
    already_read: int = 0
    formats: list[str] = field(default_factory=list)
    malformed: Skipped = field(default_factory=Skipped)
    unknown: Skipped = field(default_factory=Skipped)
    unfinished: bool = False
    fault: Unreadable | None = None
    # Masked, and only where no record had a known shape.
    fields: list[str] = field(default_factory=list)


class Records:
    def __init__(self, config: IngestConfig, hasher: Hasher, seen: Seen) -> None:
        self.reading = Reading()
        self.digests = array("q")
        self.unknown_fields: dict[str, None] = {}
        self._reader = FormatReader(config)
        self._hasher = hasher
        self._seen = seen

    def calls(self, entries: Iterable[Entry]) -> Iterator[Call]:
        try:
            for number, content in entries:
                yield from self._read(number, content)
        except Unfinished:
            self.reading.unfinished = True

    def _read(self, number: int, content: bytes | None, depth: int = 0) -> Iterable[Call]:
        digest = self._hasher(content or b"")
        if self._seen.take(digest):
            self.reading.already_read += 1
            return ()
        record = _parsed(content)
        found = self._reader.read(record) if isinstance(record, dict) else None
        if found and not _lacks_question(found[1]):
            self.reading.records += 1
            self.digests.append(digest)
            if found[0] not in self.reading.formats:
                self.reading.formats.append(found[0])
            return found[1]
        if depth < WRAPPINGS and (listed := _listed(record)) is not None:
            return (call for item in listed for call in self._read(number, item, depth + 1))
        # Neither is marked as read, so that a mended line or a new mapping brings it in.
        if isinstance(record, dict):
            self.reading.unknown.add(number)
            if self.reading.unknown.count <= _NUMBERS_SHOWN:
                self.unknown_fields |= dict.fromkeys(islice(_field_paths(record), _FIELDS_NOTED))
        else:
            self.reading.malformed.add(number)
        return ()


def _lacks_question(calls: list[Call]) -> bool:
    """A part of a trace or of a batch may leave the question to another record."""
    return len(calls) == 1 and not (calls[0].question or calls[0].trace or calls[0].batch_id)


def head_of(
    entries: Iterator[Entry], config: IngestConfig, hasher: Hasher
) -> tuple[Head, Iterator[Entry]]:
    """The hashes of the first well-formed records, and the entries from their start again."""
    reader = FormatReader(config)
    taken: list[Entry] = []
    head: list[int] = []
    try:
        for entry in islice(entries, _HEAD_WITHIN):
            taken.append(entry)
            head.extend(map(hasher, islice(_innermost_records(entry[1], reader), HEAD_RECORDS)))
            if len(head) >= HEAD_RECORDS:
                break
    except Unfinished:
        entries = unfinished()
    return tuple(head[:HEAD_RECORDS]), chain(taken, entries)


def _innermost_records(
    content: bytes | None, reader: FormatReader, depth: int = 0
) -> Iterator[bytes]:
    record = _parsed(content)
    listed = _listed(record) if depth < WRAPPINGS else None
    if content and isinstance(record, dict) and (listed is None or reader.read(record)):
        yield content
    else:
        yield from (
            leaf for item in listed or () for leaf in _innermost_records(item, reader, depth + 1)
        )


def _parsed(content: bytes | None) -> Any:
    if content is None:
        return None
    try:
        record = orjson.loads(content)
    except orjson.JSONDecodeError:
        try:
            record = parse_lenient(decode(content))
        except ValueError:
            return None
    return record if isinstance(record, dict) else embedded_json(record)


def _listed(record: Any) -> Iterator[bytes | None] | None:
    """The records of a list, or of a page: an object that has one, and no prose beside it."""
    if isinstance(record, dict):
        name = next((name for name in _LISTS if _holds_list(record.get(name))), None)
        beside = (value for key, value in record.items() if key != name)
        if name is None or (name not in _OF_TRACES and any(map(_has_prose, beside))):
            return None
        record = [record[name]] if isinstance(record[name], dict) else record[name]
    if not isinstance(record, list) or not all(isinstance(item, dict) for item in record[:1]):
        return None
    return map(_encoded, record)


def _holds_list(value: Any) -> bool:
    inner = (value.get(name) for name in _LISTS) if isinstance(value, dict) else (value,)
    return any(isinstance(each, list) for each in inner)


def _has_prose(value: Any) -> bool:
    values = value.values() if isinstance(value, dict) else (value,)
    return any(isinstance(each, str) and _PROSE.search(each) for each in values)


def _encoded(item: Any) -> bytes | None:
    try:
        return orjson.dumps(item)
    except orjson.JSONEncodeError:
        return None  # nested too deep


def _field_paths(value: Any, prefix: str = "", depth: int = 0) -> Iterator[str]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = {"0": value[0]}
    if isinstance(value, dict) and depth < 4:
        for name, inner in value.items():
            yield from _field_paths(inner, f"{prefix}{name}.", depth + 1)
    else:
        yield prefix.removesuffix(".")
