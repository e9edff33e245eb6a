"""Logged calls to a model's API: OpenAI, Anthropic, their batch files, Bedrock and LiteLLM."""

import re

from baremo.domain.cases import Message
from baremo.formats.json_values import JsonObject, as_id, as_record, embedded_json, first
from baremo.formats.paths import at
from baremo.stages.ingest.calls import Call, Format, exchange
from baremo.stages.ingest.log_formats.times import parse_time

_REQUESTS = ("request", "request_body", "requestBody")
_RESPONSES = ("response", "response_body", "responseBody")
_BATCH_BODIES = ("body", "params", "response", "result", "error")
_GUARD_TAG = re.compile(r"</?amazon-bedrock-guardrails-guardContent_\w+>")
_LITELLM_CHAT_TYPES = ("completion", "responses", "messages", "generate_content")


def _read_pair(request: JsonObject, response: object) -> Call:
    call = exchange(request, response)
    call.time = parse_time(first(as_record(response), "created", "created_at"))
    user = first(request, "safety_identifier", "user")
    call.user = as_id(user or as_record(request.get("metadata")).get("user_id"))
    return call


def _request(record: JsonObject) -> JsonObject:
    request = as_record(first(record, *_REQUESTS))
    return as_record(request["body"]) if "body" in request else request or record


def _is_chat(record: JsonObject) -> bool:
    """A bare request, or `{timestamp?, request, response}`."""
    request = _request(record)
    if "messages" in request or "contents" in request:
        return True
    return "model" in request and ("input" in request or "prompt" in request)


def _chat_calls(record: JsonObject) -> list[Call]:
    return [_read_pair(_request(record), first(record, *_RESPONSES, "output", "completion"))]


def _is_batch(record: JsonObject) -> bool:
    return any(isinstance(record.get(name), dict) for name in _BATCH_BODIES)


def _batch_calls(record: JsonObject) -> list[Call]:
    """A batch has its requests in one file and its answers in another, joined by `custom_id`."""
    request = as_record(first(record, "body", "params", "request"))
    reply = as_record(first(record, "response", "result"))
    if "embeddings" in str(record.get("url")):
        return []
    call = _read_pair(request, first(reply, "body", "message") or reply or None)
    call.batch_id = as_id(record["custom_id"])
    return [call]


def _bedrock_calls(record: JsonObject) -> list[Call]:
    """A model invocation log. Its `identity` is the caller's role, so it is not the user."""
    if "embed" in str(record.get("modelId")):
        return []
    call = exchange(at(record, "input.inputBodyJson"), at(record, "output.outputBodyJson") or {})
    call.question = call.question and _guarded(call.question)
    call.history = tuple(Message(turn.role, _guarded(turn.content)) for turn in call.history)
    call.time = parse_time(record.get("timestamp"))
    call.user = as_id(first(as_record(record.get("requestMetadata")), "user_id", "userId", "user"))
    return [call]


def _guarded(prompt: str) -> str:
    """The user's own words, where a prompt tags them for a guardrail."""
    pieces = _GUARD_TAG.split(prompt)
    return "\n".join(piece.strip() for piece in pieces[1::2]) or prompt


def _litellm_calls(record: JsonObject) -> list[Call]:
    """The standard logging payload, or a row of the spend logs."""
    if not any(kind in str(record["call_type"] or "completion") for kind in _LITELLM_CHAT_TYPES):
        return []
    request = embedded_json(record.get("messages")) or record.get("proxy_server_request")
    call = exchange(request, record.get("response") or {})
    call.time = parse_time(record["startTime"])
    call.user = as_id(record.get("end_user") or at(record, "metadata.user_api_key_end_user_id"))
    return [call]


CHAT = Format("chat", (*_REQUESTS, "messages", "contents", "model"), _is_chat, _chat_calls)
BATCH = Format("batch", ("custom_id",), _is_batch, _batch_calls)
BEDROCK = Format(
    "bedrock",
    ("schemaType",),
    lambda record: record["schemaType"] == "ModelInvocationLog",
    _bedrock_calls,
)
LITELLM = Format("litellm", ("call_type",), lambda record: "startTime" in record, _litellm_calls)
