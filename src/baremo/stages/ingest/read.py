"""Step 1, read: a log's records become calls. Those read by an earlier ingest are left out."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from baremo.config.settings import IngestConfig
from baremo.formats.json_values import embedded_json
from baremo.formats.limits import WRAPPINGS
from baremo.sources.base import Record, Unfinished, Unreadable, unfinished
from baremo.sources.checkpoints import HEAD_RECORDS, Hasher, Head, Seen
from baremo.stages.ingest.calls import Call
from baremo.stages.ingest.log_formats.detect import FormatReader

_LINES_SHOWN = 20
_HEAD_WITHIN = 1000
_FIELDS_NOTED = 200
# The keys under which an API or an exporter lists its records.
_TRACE_LISTS = ("spans", "runs", "traces", "observations")
_LISTS = (
    *(*_TRACE_LISTS, "data", "logs", "records", "items", "results", "rows", "events", "logEvents"),
    *("entries", "hits", "conversations", "questions"),
)
_PROSE = re.compile(r"[^\W\d] [^\W\d]")


@dataclass
class Skipped:
    """How many lines were skipped, and the numbers of the first few."""

    count: int = 0
    lines: list[int] = field(default_factory=list)

    def add(self, line: int) -> None:
        self.count += 1
        if len(self.lines) < _LINES_SHOWN and line not in self.lines:
            self.lines.append(line)


@dataclass
class ReadStats:
    """What became of one file's records."""

    records: int = 0
    already_read: int = 0
    formats: list[str] = field(default_factory=list)
    malformed: Skipped = field(default_factory=Skipped)
    unknown: Skipped = field(default_factory=Skipped)
    unfinished: bool = False
    fault: Unreadable | None = None
    # The masked names of its fields, if no record was in a known format.
    fields: list[str] = field(default_factory=list)


class RecordReader:
    """Reads one file. `digests` collects the hashes of its new records, which get checkpointed."""

    def __init__(self, config: IngestConfig, hasher: Hasher, seen: Seen) -> None:
        self.stats = ReadStats()
        self.digests = array("q")
        self.unknown_fields: dict[str, None] = {}
        self._formats = FormatReader(config)
        self._hasher = hasher
        self._seen = seen

    def calls(self, records: Iterable[Record]) -> Iterator[Call]:
        try:
            for record in records:
                yield from self._read(record)
        except Unfinished:
            self.stats.unfinished = True

    def _read(self, record: Record, depth: int = 0) -> Iterable[Call]:
        digest = self._hasher(record.raw)
        if self._seen.take(digest):
            self.stats.already_read += 1
            return ()
        value = embedded_json(record.value)
        found = self._formats.read(value) if isinstance(value, dict) else None
        if found and not _lacks_question(found[1]):
            log_format, calls = found
            self.stats.records += 1
            self.digests.append(digest)
            if log_format not in self.stats.formats:
                self.stats.formats.append(log_format)
            return calls
        if depth < WRAPPINGS and (items := _items_of(value)) is not None:
            inner = (Record.of(record.line, item) for item in items)
            return (call for item in inner for call in self._read(item, depth + 1))
        self._skip(record.line, value)
        return ()

    def _skip(self, line: int, record: Any) -> None:
        """A skipped line gets no checkpoint, so mending it or mapping its fields brings it in."""
        if not isinstance(record, dict):
            self.stats.malformed.add(line)
            return
        self.stats.unknown.add(line)
        if self.stats.unknown.count <= _LINES_SHOWN:
            self.unknown_fields |= dict.fromkeys(islice(_field_paths(record), _FIELDS_NOTED))


def _lacks_question(calls: list[Call]) -> bool:
    """A part of a trace or of a batch may leave the question to another record."""
    return len(calls) == 1 and not (calls[0].question or calls[0].trace or calls[0].batch_id)


def read_head(
    records: Iterator[Record], config: IngestConfig, hasher: Hasher
) -> tuple[Head, Iterator[Record]]:
    """The hashes of the first well-formed records, and all the records again from the start."""
    formats = FormatReader(config)
    taken: list[Record] = []
    head: list[int] = []
    try:
        for record in islice(records, _HEAD_WITHIN):
            taken.append(record)
            head.extend(map(hasher, islice(_innermost(record, formats), HEAD_RECORDS)))
            if len(head) >= HEAD_RECORDS:
                break
    except Unfinished:
        records = unfinished()
    return tuple(head[:HEAD_RECORDS]), chain(taken, records)


def _innermost(record: Record, formats: FormatReader, depth: int = 0) -> Iterator[bytes]:
    value = embedded_json(record.value)
    items = _items_of(value) if depth < WRAPPINGS else None
    if isinstance(value, dict) and (items is None or formats.read(value)):
        yield record.raw
    else:
        for item in items or ():
            yield from _innermost(Record.of(record.line, item), formats, depth + 1)


def _items_of(record: Any) -> list[Any] | None:
    """The records in a list, or in an API's page: an object with a list and no prose beside it."""
    if isinstance(record, dict):
        name = next((name for name in _LISTS if _holds_list(record.get(name))), None)
        beside = (value for key, value in record.items() if key != name)
        if name is None or (name not in _TRACE_LISTS and any(map(_has_prose, beside))):
            return None
        record = [record[name]] if isinstance(record[name], dict) else record[name]
    if not isinstance(record, list) or not all(isinstance(item, dict) for item in record[:1]):
        return None
    return record


def _holds_list(value: Any) -> bool:
    inner = (value.get(name) for name in _LISTS) if isinstance(value, dict) else (value,)
    return any(isinstance(each, list) for each in inner)


def _has_prose(value: Any) -> bool:
    values = value.values() if isinstance(value, dict) else (value,)
    return any(isinstance(each, str) and _PROSE.search(each) for each in values)


def _field_paths(value: Any, prefix: str = "", depth: int = 0) -> Iterator[str]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = {"0": value[0]}
    if isinstance(value, dict) and depth < 4:
        for name, inner in value.items():
            yield from _field_paths(inner, f"{prefix}{name}.", depth + 1)
    else:
        yield prefix.removesuffix(".")
