"""MLflow traces: `Trace.to_json()`, the rows of `search_traces()`, and a trace's info alone.

The shapes are those that MLflow 3 writes, with the older names from mlflow/entities/trace_info.py.
"""

from collections.abc import Iterator

from baremo.formats.json_values import (
    JsonObject,
    as_id,
    as_record,
    as_records,
    clean_text,
    first,
    unquoted,
)
from baremo.formats.paths import at
from baremo.stages.ingest.calls import Call, Format, exchange
from baremo.stages.ingest.log_formats.opentelemetry import span_calls
from baremo.stages.ingest.log_formats.ratings import named_rating
from baremo.stages.ingest.log_formats.times import parse_time

_METADATA = ("trace_metadata", "request_metadata")


def _info_and_data(record: JsonObject) -> tuple[JsonObject, JsonObject]:
    trace = as_record(record.get("trace")) or record
    if "info" in trace:
        return as_record(trace["info"]), as_record(trace.get("data"))
    return record, record


def _is_mlflow(record: JsonObject) -> bool:
    info, data = _info_and_data(record)
    if "trace_location" in info or {"request_id", "experiment_id"} <= info.keys():
        return True
    if {"trace_id", "request_time"} <= info.keys() and "spans" in data:
        return True
    return any(name.startswith("mlflow.") for name in as_record(first(info, *_METADATA)))


def _mlflow_calls(record: JsonObject) -> Iterator[Call]:
    info, data = _info_and_data(record)
    metadata = as_record(first(info, *_METADATA))
    steps = [call for span in as_records(data.get("spans")) for call in span_calls(span)]
    whole = Call()
    if not any(step.question for step in steps):
        whole = exchange(_text("request", info, data), _text("response", info, data))
    whole.outer = True
    whole.time = parse_time(first(info, "request_time", "timestamp_ms"))
    whole.user = as_id(metadata.get("mlflow.trace.user"))
    whole.evaluator = "mlflow.trace.sourceScorer" in as_record(info.get("tags"))
    whole.rating, comment = named_rating(
        (first(one, "assessment_name", "name"), at(one, "feedback.value"), one.get("rationale"))
        for one in as_records(info.get("assessments"))
        if at(one, "source.source_type") == "HUMAN" and one.get("valid") is not False
    )
    whole.comment = clean_text(comment)
    for call in (whole, *steps):
        call.trace = as_id(first(info, "trace_id", "request_id"))
        call.time = call.time or whole.time
        yield call


def _text(name: str, info: JsonObject, data: JsonObject) -> object:
    """The trace's request or response. A preview that ends in an ellipsis was cut."""
    preview = info.get(f"{name}_preview")
    return unquoted(data.get(name) or (None if str(preview).endswith("...") else preview)) or {}


MLFLOW = Format("mlflow", ("info", "trace", *_METADATA), _is_mlflow, _mlflow_calls)
