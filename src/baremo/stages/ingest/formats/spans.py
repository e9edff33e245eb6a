"""OpenTelemetry spans: OTLP JSON, an SDK's dump, and Phoenix's exports."""

from collections.abc import Iterator

from baremo.stages.ingest.calls import Call, Format, Record
from baremo.stages.ingest.formats.attributes import attributes_of
from baremo.stages.ingest.formats.genai import read_genai
from baremo.stages.ingest.formats.openinference import read_openinference
from baremo.stages.ingest.times import moment
from baremo.stages.ingest.values import as_id, as_records, at, first

_RESOURCES = ("resourceSpans", "resource_spans", "batches", "resourceLogs")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs")
_TRACE_IDS = ("traceId", "trace_id", "context.trace_id")
_SPAN_IDS = ("spanId", "span_id", "context.span_id")
_PARENTS = ("parentSpanId", "parent_span_id", "parent_id", "parent")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timeUnixNano")
_USERS = ("user.id", "enduser.id", "traceloop.association.properties.user_id", "llm.user")


def _otlp_calls(record: Record) -> Iterator[Call]:
    for resource in as_records(first(record, *_RESOURCES)):
        for scope in as_records(first(resource, *_SCOPES)):
            for span in as_records(first(scope, "spans", "logRecords")):
                yield from _span_calls(span)


def _is_span(record: Record) -> bool:
    if "context.span_id" in record or "span_kind" in record:
        return True
    return "attributes" in record and (
        any(name in record for name in _SPAN_IDS) or at(record, "context.span_id") is not None
    )


def _span_calls(span: Record) -> Iterator[Call]:
    attributes = attributes_of(span)
    root = not first(span, *_PARENTS)
    call = read_genai(span, attributes) or read_openinference(span, attributes, root=root) or Call()
    call.trace = as_id(first(span, *_TRACE_IDS) or at(span, "context.trace_id"))
    call.time = moment(first(span, *_STARTS))
    call.user = as_id(first(attributes, *_USERS))
    if call.question or call.answer or call.user:
        yield call


OTLP = Format(
    "otlp", _RESOURCES, lambda record: isinstance(first(record, *_RESOURCES), list), _otlp_calls
)
SPANS = Format("spans", ("attributes", "span_kind", "context.span_id"), _is_span, _span_calls)
