"""Langfuse's traces and observations, from its API, its exports or a downloaded trace."""

from collections.abc import Iterator

from baremo.stages.ingest.calls import Call, Format, Record
from baremo.stages.ingest.feedback import named_rating
from baremo.stages.ingest.messages import exchange
from baremo.stages.ingest.times import moment
from baremo.stages.ingest.values import as_id, as_record, as_records, clean_text, first, unquoted

_OF_A_TRACE = ("observations", "htmlPath", "bookmarked", "projectId", "project_id")


def _is_observation(record: Record) -> bool:
    kind = record.get("type")
    in_a_trace = "traceId" in record or "trace_id" in record
    started = "startTime" in record or "start_time" in record
    return in_a_trace and started and isinstance(kind, str) and kind.isupper()


def _recognises(record: Record) -> bool:
    if "trace" in record and "observations" in record:
        return True
    if "id" in record and "timestamp" in record and "input" in record:
        return "sessionId" in record or any(name in record for name in _OF_A_TRACE)
    return _is_observation(record)


def _calls(record: Record) -> Iterator[Call]:
    if _is_observation(record):
        yield _observation(record)
        return
    trace = as_record(record.get("trace")) or record
    whole = _exchange(trace)
    whole.trace, whole.outer = as_id(trace.get("id")), True
    whole.liked, comment = named_rating(
        (score.get("name"), first(score, "stringValue", "value"), score.get("comment"))
        for score in as_records(trace.get("scores"))
        if score.get("source") != "EVAL"
    )
    whole.comment = clean_text(comment)
    yield whole
    yield from map(_observation, as_records(record.get("observations")))


def _observation(record: Record) -> Call:
    generation = record.get("type") == "GENERATION"
    root = not first(record, "parentObservationId", "parent_observation_id")
    call = _exchange(record) if generation or root else Call()
    call.trace, call.outer = as_id(first(record, "traceId", "trace_id")), not generation
    return call


def _exchange(record: Record) -> Call:
    call = exchange(unquoted(record.get("input")), unquoted(record.get("output")) or {})
    call.time = moment(first(record, "startTime", "start_time", "timestamp"))
    call.user = as_id(first(record, "userId", "user_id"))
    return call


FORMAT = Format("langfuse", ("trace", "input", "traceId", "trace_id"), _recognises, _calls)
