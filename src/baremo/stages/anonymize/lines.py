"""Masks text or JSONL line by line. A line that cannot be parsed is reported, never copied."""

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
class MaskedLine:
    """One line's masked text or its spans, whichever was asked for, or why it could not be read."""

    number: int
    text: str = ""
    spans: tuple[Span, ...] = ()
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class _ParsedLine:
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
) -> Iterator[MaskedLine]:
    numbered = enumerate((("", line) for line in lines) if jsonl else with_headers(lines), 1)
    while batch := list(islice(numbered, _LINES_AT_ONCE)):
        records = [
            _parsed(number, line, field) if jsonl and line.strip() else _plain(number, header, line)
            for number, (header, line) in batch
        ]
        yield from _spans(anonymizer, records) if spans else _masked(anonymizer, records, field)


def _plain(number: int, header: str, line: str) -> _ParsedLine:
    lead = f"{header}\n" if header else ""
    return _ParsedLine(number, lead + line, lead=len(lead))


def _parsed(number: int, line: str, field: str | None) -> _ParsedLine:
    try:
        document = json.loads(line)
    except (ValueError, RecursionError):
        return _ParsedLine(number, fault="is not valid JSON")
    if is_too_deep(document, _DEEPEST):
        return _ParsedLine(number, fault="is nested too deeply")
    if field is None:
        return _ParsedLine(number, document, [document])
    try:
        holder, key = _locate(document, field)
        return _ParsedLine(number, holder[key], document)
    except (LookupError, TypeError, ValueError):
        return _ParsedLine(number, fault=f"has no field `{field}`")


def _locate(document: Any, field: str) -> tuple[Any, Any]:
    """The object or list that holds a dotted field, and the field's key in it."""
    if isinstance(document, dict) and field in document:
        return document, field
    first, dot, rest = field.partition(".")
    if not isinstance(document, dict | list):
        raise LookupError
    key: Any = int(first) if isinstance(document, list) else first
    return _locate(document[key], rest) if dot else (document, key)


def _spans(anonymizer: Anonymizer, records: list[_ParsedLine]) -> Iterator[MaskedLine]:
    texts = [record.value if isinstance(record.value, str) else "" for record in records]
    for record, found in zip(records, anonymizer.spans(texts), strict=True):
        textual = record.value is None or isinstance(record.value, str)
        fault = record.fault if textual else "has a field that is not text"
        lead = record.lead
        own = (Span(max(a - lead, 0), b - lead, kind) for a, b, kind in found if b > lead)
        yield MaskedLine(record.number, spans=tuple(own), fault=fault)


def _masked(
    anonymizer: Anonymizer, records: list[_ParsedLine], field: str | None
) -> Iterator[MaskedLine]:
    values = mask_data(anonymizer, [record.value for record in records])
    for record, value in zip(records, values, strict=True):
        if record.document is None:
            own = value.rpartition("\n")[2] if record.lead else value
            yield MaskedLine(record.number, own, fault=record.fault)
            continue
        if field is not None:
            holder, key = _locate(record.document, field)
            holder[key] = value
            value = record.document
        yield MaskedLine(record.number, json.dumps(value, ensure_ascii=False))
