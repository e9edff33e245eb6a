"""`baremo anonymize`: masks a file line for line, without the store."""

from collections.abc import Iterator
from pathlib import Path

from baremo.config.project import Project
from baremo.domain.errors import InputError
from baremo.ingest.faults import Unreadable
from baremo.ingest.line_masking import Line, masked_lines, text_lines
from baremo.ingest.sources import STANDARD_INPUT, LogSource
from baremo.privacy.anonymizer import Anonymizer

__all__ = ["Line", "anonymize", "is_jsonl"]


def is_jsonl(file: str, field: str | None) -> bool:
    return field is not None or file.lower().endswith((".jsonl", ".ndjson"))


def anonymize(project: Project, *, file: str, field: str | None, spans: bool) -> Iterator[Line]:
    anonymizer, jsonl = Anonymizer.of(project), is_jsonl(file, field)
    if jsonl and spans and field is None:
        field = "text"
    source = LogSource(file, None if file == STANDARD_INPUT else Path(file))
    try:
        yield from masked_lines(
            text_lines(source), anonymizer, jsonl=jsonl, field=field, spans=spans
        )
    except Unreadable as fault:
        name = anonymizer.without_model().mask(source.name)
        raise InputError(f"{name} {fault.cause}", fault.remedy) from None
