"""Text lines or JSONL, masked line for line. A line that cannot be read never passes through."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from baremo.domain.personal import Span
from baremo.formats.json_text import is_too_deep
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_data
from baremo.privacy.structure.tables import with_headers

_LINES_AT_ONCE = 256
_DEEPEST = 100


@dataclass(frozen=True, slots=True)
class Line:
    """Either the masked text or the spans, whichever was asked for; or else a fault."""

    number: int
    text: str = ""
    spans: tuple[Span, ...] = ()
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class _Record:
    """A line as read. `value` is what is searched: its text, its field, or all of its JSON.

    A table's row has its header before it, in the first `lead` characters of `value`.
    """

    number: int
    value: Any = ""
    document: Any = None
    fault: str | None = None
    lead: int = 0


def masked_lines(
    lines: Iterable[str], anonymizer: Anonymizer, *, jsonl: bool, field: str | None, spans: bool
) -> Iterator[Line]:
    numbered = enumerate((("", line) for line in lines) if jsonl else with_headers(lines), 1)
    while batch := list(islice(numbered, _LINES_AT_ONCE)):
        records = [
            _parsed(number, line, field) if jsonl and line.strip() else _plain(number, header, line)
            for number, (header, line) in batch
        ]
        yield from _spans(anonymizer, records) if spans else _masked(anonymizer, records, field)


def _plain(number: int, header: str, line: str) -> _Record:
    lead = f"{header}\n" if header else ""
    return _Record(number, lead + line, lead=len(lead))


def _parsed(number: int, line: str, field: str | None) -> _Record:
    try:
        document = json.loads(line)
    except (ValueError, RecursionError):
        return _Record(number, fault="is not valid JSON")
    if is_too_deep(document, _DEEPEST):
        return _Record(number, fault="is nested too deeply")
    if field is None:
        return _Record(number, document, [document])
    try:
        holder, key = _place(document, field)
        return _Record(number, holder[key], document)
    except (LookupError, TypeError, ValueError):
        return _Record(number, fault=f"has no field `{field}`")


def _place(document: Any, field: str) -> tuple[Any, Any]:
    """The table or list that holds a field, and its key there. Dots lead into nested ones."""
    if isinstance(document, dict) and field in document:
        return document, field
    first, dot, rest = field.partition(".")
    if not isinstance(document, dict | list):
        raise LookupError
    key: Any = int(first) if isinstance(document, list) else first
    return _place(document[key], rest) if dot else (document, key)


def _spans(anonymizer: Anonymizer, records: list[_Record]) -> Iterator[Line]:
    texts = [record.value if isinstance(record.value, str) else "" for record in records]
    for record, found in zip(records, anonymizer.spans(texts), strict=True):
        textual = record.value is None or isinstance(record.value, str)
        fault = record.fault if textual else "has a field that is not text"
        lead = record.lead
        own = (Span(max(a - lead, 0), b - lead, kind) for a, b, kind in found if b > lead)
        yield Line(record.number, spans=tuple(own), fault=fault)


def _masked(anonymizer: Anonymizer, records: list[_Record], field: str | None) -> Iterator[Line]:
    values = mask_data(anonymizer, [record.value for record in records])
    for record, value in zip(records, values, strict=True):
        if record.document is None:
            own = value.rpartition("\n")[2] if record.lead else value
            yield Line(record.number, own, fault=record.fault)
            continue
        if field is not None:
            holder, key = _place(record.document, field)
            holder[key] = value
            value = record.document
        yield Line(record.number, json.dumps(value, ensure_ascii=False))
