"""Masking a file line by line, and listing what is masked as names. Neither uses the store."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from baremo.app.workspace import UseCases
from baremo.config.settings import FieldsConfig, IngestConfig
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.progress import notice
from baremo.sources.base import Unreadable
from baremo.sources.files import STANDARD_INPUT, LogSource, sources_at
from baremo.sources.streams import text_lines
from baremo.stages.anonymize.lines import MaskedLine, masked_lines
from baremo.stages.ingest.calls import Call

if TYPE_CHECKING:
    from baremo.stages.anonymize.name_report import NameReport


class Masking(UseCases):
    @staticmethod
    def is_jsonl(file: str, field: str | None) -> bool:
        """Whether `mask_lines` reads the file as JSON records rather than as text."""
        return field is not None or file.lower().endswith((".jsonl", ".ndjson"))

    def mask_lines(self, file: str, *, field: str | None, spans: bool) -> Iterator[MaskedLine]:
        """One result for each line: its masked text or, with `spans`, where its data is."""
        jsonl = self.is_jsonl(file, field)
        if jsonl and spans and field is None:
            field = "text"
        source = LogSource(file, None if file == STANDARD_INPUT else Path(file))
        try:
            yield from masked_lines(
                text_lines(source.chunks()), self.anonymizer, jsonl=jsonl, field=field, spans=spans
            )
        except Unreadable as fault:
            raise self._unreadable(source, fault) from None

    def report_names(self, file: str, *, field: str | None, n: int) -> "NameReport":
        """The `n` values most often masked as names. They are unmasked, so it is never a flow."""
        from baremo.stages.anonymize.name_report import name_report

        if n < 1:
            raise ConfigError("-n must be 1 or more.", "It is how many values to list.")
        config = self.project.config.ingest
        if field is not None:
            config = config.model_copy(update={"fields": FieldsConfig(question=field)})
        report = name_report(self._questions(file, config), config, self.anonymizer)
        if not report.questions:
            raise InputError(
                "No question was found there.",
                "Name a log or a file of text lines. For a log of your own shape, give the "
                "question's field with --field, or in [ingest.fields].",
            )
        return replace(report, names=report.names[:n])

    def allow_list(self, report: "NameReport") -> list[str]:
        """The config's `allow`, with the report's values that seem to be no person."""
        allowed = self.project.config.privacy.allow
        return [*allowed, *(name.value for name in report.names if not name.is_person)]

    def _questions(self, file: str, config: IngestConfig) -> Iterator[Call]:
        from baremo.stages.anonymize.name_report import asked_in

        for source in sources_at(self.project, file, Path.cwd()):
            try:
                yield from asked_in(source, config)
            except Unreadable as fault:
                error = self._unreadable(source, fault)
                if source.named:
                    raise error from None
                notice(error.cause)

    def _unreadable(self, source: LogSource, fault: Unreadable) -> InputError:
        name = self.anonymizer.without_model().mask(source.name)
        return InputError(f"{name} {fault.cause}", fault.remedy)
