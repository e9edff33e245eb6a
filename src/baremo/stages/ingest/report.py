"""What an ingest tells its user. It holds counts, line numbers and masked names only."""

from collections.abc import Sequence
from dataclasses import dataclass

from baremo.config.settings import IngestConfig
from baremo.domain.errors import InputError
from baremo.domain.text import counted, printable
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest.faults import Unreadable
from baremo.stages.ingest.records import Reading, Skipped
from baremo.stages.ingest.saving import Harvested
from baremo.stages.ingest.sources import LogSource
from baremo.stages.ingest.validation import Expectation


@dataclass(frozen=True, slots=True)
class LogReport:
    """`error` is why a file that a folder or a glob turned up was passed over."""

    name: str
    formats: tuple[str, ...]
    records: int
    already_read: int
    malformed: int
    malformed_lines: tuple[int, ...]
    unknown: int
    unknown_lines: tuple[int, ...]
    unfinished: bool
    error: str | None


@dataclass(frozen=True, slots=True)
class IngestResult:
    """`questions` counts every new question; `kept`, the distinct texts stored for them.

    `unreadable` counts the files that are damaged or locked, whose questions are lacking.
    """

    questions: int
    kept: int
    malformed: int
    unreadable: int
    erased: int
    logs: tuple[LogReport, ...]
    expectations: tuple[Expectation, ...]


def log_reports(
    sources: Sequence[LogSource], harvests: Harvested, config: IngestConfig, anonymizer: Anonymizer
) -> tuple[LogReport, ...]:
    """Raises the first error if no log could be read."""
    readings = {
        copy.source: reading
        for log, harvest in harvests
        for copy, reading in zip(log.copies, harvest.readings, strict=True)
    }
    # An ingest that finds nothing new must not wait for the name model.
    by_rules = anonymizer.without_model()
    reports = tuple(_log_report(source, readings[source], config, by_rules) for source in sources)
    if reports and all(report.error and not report.records for report in reports):
        raise InputError(str(reports[0].error))
    return reports


def _log_report(
    source: LogSource, reading: Reading, config: IngestConfig, anonymizer: Anonymizer
) -> LogReport:
    """Raises the error of a log that the user named and that cannot be read."""
    name = shown_name(source, anonymizer)
    if reading.fault:
        error: InputError | None = unreadable(source, reading.fault, anonymizer)
    else:
        error = _nothing_read(name, reading, config)
    if error and source.named:
        raise error
    return LogReport(
        name=name,
        formats=tuple(reading.formats),
        records=reading.records,
        already_read=reading.already_read,
        malformed=reading.malformed.count,
        malformed_lines=tuple(reading.malformed.lines),
        unknown=reading.unknown.count,
        unknown_lines=tuple(reading.unknown.lines),
        unfinished=reading.unfinished,
        error=str(error) if error else None,
    )


def line_numbers(count: int, lines: tuple[int, ...]) -> str:
    more = ", …" if count > len(lines) else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}{more}"


def unreadable(source: LogSource, fault: Unreadable, anonymizer: Anonymizer) -> InputError:
    return InputError(f"{shown_name(source, anonymizer)} {fault.cause}", fault.remedy)


def shown_name(source: LogSource, anonymizer: Anonymizer) -> str:
    return printable(anonymizer.mask(source.name))


def _nothing_read(name: str, reading: Reading, config: IngestConfig) -> InputError | None:
    if reading.records or reading.already_read:
        return None
    if reading.unknown.count:
        return _unknown_shape(name, reading.fields, config.fields.question)
    return _all_malformed(name, reading.malformed) if reading.malformed.count else None


def _all_malformed(name: str, malformed: Skipped) -> InputError:
    return InputError(
        f"{name} has no record that can be read: {counted(malformed.count, 'is', 'are')} "
        f"malformed or too long ({line_numbers(malformed.count, tuple(malformed.lines))}).",
        "A log is JSONL, JSON, Parquet, xlsx, or CSV with a header; it may be gzipped.",
    )


def _unknown_shape(name: str, fields: list[str], mapped: str | None) -> InputError:
    seen = f"Its fields are: {', '.join(fields)}." if fields else "It has no header or field names."
    where = f"under '{mapped}' or " if mapped else ""
    return InputError(
        f"{name} has no question {where}in a known log format. {seen}",
        "Say in baremo.toml which field holds what (only the question is needed):\n\n"
        "[ingest.fields]\n"
        'question = "FIELD"   # a column, or a dotted path such as payload.text\n'
        "# answer, history, time, user, feedback and comment are written the same way",
    )
