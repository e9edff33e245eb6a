"""OpenAI's Chat Completions and Responses, and Anthropic's Messages.

A record is a bare request, or `{timestamp?, request, response}`.
"""

from baremo.stages.ingest.calls import Call, Format, Record
from baremo.stages.ingest.messages import exchange
from baremo.stages.ingest.times import moment
from baremo.stages.ingest.values import as_id, as_record, first

_REQUESTS = ("request", "request_body", "requestBody")
_RESPONSES = ("response", "response_body", "responseBody")


def read_pair(request: Record, response: object) -> Call:
    call = exchange(request, response)
    call.time = moment(first(as_record(response), "created", "created_at"))
    user = first(request, "safety_identifier", "user")
    call.user = as_id(user or as_record(request.get("metadata")).get("user_id"))
    return call


def _request(record: Record) -> Record:
    request = as_record(first(record, *_REQUESTS))
    return as_record(request["body"]) if "body" in request else request or record


def _recognises(record: Record) -> bool:
    request = _request(record)
    if "messages" in request or "contents" in request:
        return True
    return "model" in request and ("input" in request or "prompt" in request)


def _calls(record: Record) -> list[Call]:
    return [read_pair(_request(record), first(record, *_RESPONSES, "output", "completion"))]


FORMAT = Format("chat", (*_REQUESTS, "messages", "contents", "model"), _recognises, _calls)
