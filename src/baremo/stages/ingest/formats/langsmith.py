"""LangSmith's runs: whole, as a tree, or as the SDK sends them, a `post` and then a `patch`."""

from collections.abc import Iterator

from baremo.stages.ingest.calls import Call, Format, Record
from baremo.stages.ingest.feedback import named_rating
from baremo.stages.ingest.messages import exchange
from baremo.stages.ingest.times import moment
from baremo.stages.ingest.values import as_id, as_record, as_records, at, first

_HOLDERS = ("post", "patch", "child_runs")


def _recognises(record: Record) -> bool:
    if "run_type" in record or "dotted_order" in record:
        return True
    return isinstance(first(record, "post", "patch"), list)


def _calls(record: Record) -> Iterator[Call]:
    runs = [record]
    for run in runs:
        runs.extend(inner for name in _HOLDERS for inner in as_records(run.get(name)))
        yield _run(run)


def _run(run: Record) -> Call:
    outputs = as_record(run.get("outputs"))
    # A patch does not say what kind of run it ends.
    model = run.get("run_type") == "llm" or "generations" in outputs or "choices" in outputs
    root = not run.get("parent_run_id") and "." not in str(run.get("dotted_order"))
    call = exchange(run.get("inputs"), outputs) if model or root else Call()
    call.outer = not model
    call.trace = as_id(first(run, "trace_id", "parent_run_id", "id"))
    call.time = moment(first(run, "start_time", "end_time"))
    call.user = as_id(at(run, "extra.metadata.user_id"))
    call.liked, _ = named_rating(
        (name, as_record(stats).get("avg"), None)
        for name, stats in as_record(run.get("feedback_stats")).items()
    )
    return call


FORMAT = Format("langsmith", ("run_type", "dotted_order", "post", "patch"), _recognises, _calls)
