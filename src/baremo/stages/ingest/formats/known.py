"""Which format a record is in. Each is judged alone, so a log may mix them."""

from functools import lru_cache

from baremo.config.ingest import IngestConfig
from baremo.stages.ingest.calls import Call, Format, Record
from baremo.stages.ingest.formats import batch, bedrock, chat, langfuse, langsmith, litellm, spans
from baremo.stages.ingest.formats.flat import Fields
from baremo.stages.ingest.values import as_record, first

# The first to recognise a record reads it, so those with the more telling marks come first.
FORMATS = (
    bedrock.FORMAT,
    litellm.FORMAT,
    batch.FORMAT,
    langsmith.FORMAT,
    spans.OTLP,
    spans.SPANS,
    langfuse.FORMAT,
    chat.FORMAT,
)
# Where CloudWatch, Docker, Cloud Logging, Elasticsearch and others put the line that they carry.
_CARRIERS = ("message", "@message", "log", "jsonPayload", "textPayload", "_source", "payload")


class Reader:
    """Reads the records of one log."""

    def __init__(self, config: IngestConfig) -> None:
        self._fields = Fields(config)

    def read(self, record: Record) -> tuple[str, list[Call]] | None:
        """The name of the record's format and its calls; None if its shape is unknown."""
        if self._fields.maps(record):
            return "mapped", self._fields.calls(record)
        if found := self._by_format(record):
            return found
        if carried := as_record(first(record, *_CARRIERS)):
            return self._by_format(carried) or self._by_names(record) or self._by_names(carried)
        return self._by_names(record)

    def _by_format(self, record: Record) -> tuple[str, list[Call]] | None:
        for known in _possible_formats(tuple(record)):
            if known.recognises(record):
                calls = list(known.calls(record))
                if known is chat.FORMAT:
                    self._fields.add_envelope(calls[0], record)
                return known.name, calls
        return None

    def _by_names(self, record: Record) -> tuple[str, list[Call]] | None:
        return ("flat", self._fields.calls(record)) if self._fields.recognises(record) else None


@lru_cache(maxsize=256)
def _possible_formats(keys: tuple[str, ...]) -> list[Format]:
    return [known for known in FORMATS if any(key in keys for key in known.keys)]
