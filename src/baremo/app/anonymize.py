"""`baremo anonymize`: masks a file line for line, or reports on a log, without the store."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from baremo.config.ingest import FieldsConfig, IngestConfig
from baremo.config.project import Project
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.progress import notice
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest.calls import Call
from baremo.stages.ingest.faults import Unreadable
from baremo.stages.ingest.line_masking import Line, masked_lines, text_lines
from baremo.stages.ingest.sources import STANDARD_INPUT, LogSource, find_sources

if TYPE_CHECKING:
    from baremo.stages.ingest.name_report import NameReport

__all__ = ["Line", "anonymize", "is_jsonl", "report_names"]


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
        raise _unreadable(source, fault, anonymizer) from None


def report_names(project: Project, *, file: str, field: str | None, n: int) -> "NameReport":
    """The `n` values most often masked as names. It is no flow, since they are not masked."""
    from baremo.stages.ingest.name_report import name_report

    if n < 1:
        raise ConfigError("-n must be 1 or more.", "It is how many values to list.")
    anonymizer, config = Anonymizer.of(project), project.config.ingest
    if field is not None:
        config = config.model_copy(update={"fields": FieldsConfig(question=field)})
    report = name_report(_questions(project, file, config, anonymizer), config, anonymizer)
    if not report.questions:
        raise InputError(
            "No question was found there.",
            "Name a log or a file of text lines. For a log of your own shape, give the question's "
            "field with --field, or in [ingest.fields].",
        )
    return replace(report, names=report.names[:n])


def _questions(
    project: Project, file: str, config: IngestConfig, anonymizer: Anonymizer
) -> Iterator[Call]:
    from baremo.stages.ingest.name_report import asked_in

    for source in find_sources(project, [file]):
        try:
            yield from asked_in(source, config)
        except Unreadable as fault:
            error = _unreadable(source, fault, anonymizer)
            if source.named:
                raise error from None
            notice(error.cause)


def _unreadable(source: LogSource, fault: Unreadable, anonymizer: Anonymizer) -> InputError:
    name = anonymizer.without_model().mask(source.name)
    return InputError(f"{name} {fault.cause}", fault.remedy)
