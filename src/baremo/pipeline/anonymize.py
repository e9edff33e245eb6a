"""Masks a file line for line, without the store."""

import codecs
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from baremo.config.project import Project
from baremo.domain.errors import InputError
from baremo.domain.personal import Span
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_data

_LINES_AT_ONCE = 256
_DEEPEST = 100
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-", b"PAR1", b"\x89PNG")


@dataclass(frozen=True, slots=True)
class Line:
    """Either the masked text or the spans, whichever was asked for; or else a fault."""

    number: int
    text: str = ""
    spans: tuple[Span, ...] = ()
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class _Record:
    """A line as read. `value` is what is searched: its text, its field, or all of its JSON."""

    number: int
    value: Any = ""
    document: Any = None
    fault: str | None = None


def is_jsonl(file: str, field: str | None) -> bool:
    return field is not None or file.lower().endswith((".jsonl", ".ndjson"))


def anonymize(project: Project, *, file: str, field: str | None, spans: bool) -> Iterator[Line]:
    anonymizer = Anonymizer.of(project)
    jsonl = is_jsonl(file, field)
    if jsonl and spans and field is None:
        field = "text"
    numbered = enumerate(_lines(file, anonymizer), 1)
    while batch := list(islice(numbered, _LINES_AT_ONCE)):
        records = [
            _parsed(number, line, field) if jsonl and line.strip() else _Record(number, line)
            for number, line in batch
        ]
        yield from _spans(anonymizer, records) if spans else _masked(anonymizer, records, field)


def _lines(file: str, anonymizer: Anonymizer) -> Iterator[str]:
    shown = anonymizer.mask_identifiers(file)
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            yield from _decoded(stream, shown)
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror}.", "Check the path.") from None


def _decoded(stream: BinaryIO, shown: str) -> Iterator[str]:
    first = stream.readline()
    if first.startswith(_UTF16_MARKS):
        stream = BytesIO((first + stream.read()).decode("utf-16", "replace").encode())
        first = stream.readline()
    if first.startswith(_NOT_TEXT) or b"\0" in first[:4]:
        raise InputError(f"{shown} is not a text file.", "Unpack it, or export it as UTF-8 text.")
    for line in chain([first.removeprefix(codecs.BOM_UTF8)] if first else [], stream):
        line = line.removesuffix(b"\n").removesuffix(b"\r")
        try:
            yield line.decode()
        except UnicodeDecodeError:
            yield line.decode("cp1252", "replace")


def _parsed(number: int, line: str, field: str | None) -> _Record:
    try:
        document = json.loads(line)
    except (ValueError, RecursionError):
        return _Record(number, fault="is not valid JSON")
    if _too_deep(document):
        return _Record(number, fault="is nested too deeply")
    if field is None:
        return _Record(number, document, [document])
    try:
        holder, key = _place(document, field)
        return _Record(number, holder[key], document)
    except (LookupError, TypeError, ValueError):
        return _Record(number, fault=f"has no field `{field}`")


def _too_deep(document: Any) -> bool:
    level = [document]
    for _ in range(_DEEPEST):
        holders = [
            one.values() if isinstance(one, dict) else one
            for one in level
            if isinstance(one, dict | list)
        ]
        if not (level := [value for holder in holders for value in holder]):
            return False
    return True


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
        yield Line(record.number, spans=tuple(found), fault=fault)


def _masked(anonymizer: Anonymizer, records: list[_Record], field: str | None) -> Iterator[Line]:
    values = mask_data(anonymizer, [record.value for record in records])
    for record, value in zip(records, values, strict=True):
        if record.document is None:
            yield Line(record.number, value, fault=record.fault)
            continue
        if field is not None:
            holder, key = _place(record.document, field)
            holder[key] = value
            value = record.document
        yield Line(record.number, json.dumps(value, ensure_ascii=False))
