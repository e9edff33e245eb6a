"""Detects the format of each record and reads its calls. One log may mix formats."""

from collections.abc import Sequence
from functools import lru_cache

from baremo.config.settings import IngestConfig
from baremo.formats.json_values import JsonObject, as_record, first
from baremo.stages.ingest.calls import Call, ChatMessage, Format
from baremo.stages.ingest.log_formats import model_apis, opentelemetry, platforms
from baremo.stages.ingest.log_formats.flat import FlatFormat

# The first to recognise a record reads it, so the more specific formats come first.
FORMATS = (
    model_apis.BEDROCK,
    model_apis.LITELLM,
    model_apis.BATCH,
    platforms.LANGSMITH,
    opentelemetry.OTLP,
    opentelemetry.SPANS,
    platforms.LANGFUSE,
    model_apis.CHAT,
)
# Where CloudWatch, Docker, Cloud Logging, Elasticsearch and others put the original line.
_WRAPPER_KEYS = ("message", "@message", "log", "jsonPayload", "textPayload", "_source", "payload")
# The name of a record's format, and what the record holds.
Reading = tuple[str, Sequence[Call | ChatMessage]]


class FormatReader:
    """Reads the records of one log, by `[ingest.fields]`, a known format or the usual names."""

    def __init__(self, config: IngestConfig) -> None:
        self._fields = FlatFormat(config)

    def read(self, record: JsonObject) -> Reading | None:
        """None if the record's shape is unknown."""
        if self._fields.maps(record):
            return "mapped", self._fields.calls(record)
        if found := self._by_format(record):
            return found
        if wrapped := as_record(first(record, *_WRAPPER_KEYS)):
            return self._by_format(wrapped) or self._by_names(record) or self._by_names(wrapped)
        return self._by_names(record)

    def _by_format(self, record: JsonObject) -> Reading | None:
        for known in _possible_formats(tuple(record)):
            if known.recognises(record):
                calls = list(known.calls(record))
                if known is model_apis.CHAT and isinstance(calls[0], Call):
                    self._fields.add_envelope(calls[0], record)
                return known.name, calls
        return None

    def _by_names(self, record: JsonObject) -> Reading | None:
        return ("flat", self._fields.calls(record)) if self._fields.recognises(record) else None


@lru_cache(maxsize=256)
def _possible_formats(keys: tuple[str, ...]) -> list[Format]:
    return [known for known in FORMATS if any(key in keys for key in known.keys)]
