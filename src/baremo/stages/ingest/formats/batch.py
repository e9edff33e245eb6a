"""Batch files, OpenAI's and Anthropic's: requests in one file, answers in another."""

from baremo.stages.ingest.calls import Call, Format, Record
from baremo.stages.ingest.formats.chat import read_pair
from baremo.stages.ingest.values import as_id, as_record, first

_BODIES = ("body", "params", "response", "result", "error")


def _recognises(record: Record) -> bool:
    return any(isinstance(record.get(name), dict) for name in _BODIES)


def _calls(record: Record) -> list[Call]:
    request = as_record(first(record, "body", "params", "request"))
    reply = as_record(first(record, "response", "result"))
    if "embeddings" in str(record.get("url")):
        return []
    call = read_pair(request, first(reply, "body", "message") or reply or None)
    call.batch_id = as_id(record["custom_id"])
    return [call]


FORMAT = Format("batch", ("custom_id",), _recognises, _calls)
