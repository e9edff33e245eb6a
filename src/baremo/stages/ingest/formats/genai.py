"""OpenTelemetry's GenAI conventions: today's message lists, and the older keys and events."""

from typing import Any

from baremo.stages.ingest.calls import Call, Record
from baremo.stages.ingest.formats.attributes import attributes_of, numbered
from baremo.stages.ingest.messages import exchange
from baremo.stages.ingest.values import as_records, first

_NOT_CONVERSATIONS = ("execute_tool", "embeddings", "retrieval", "create_agent")
_AROUND_THE_MODEL = ("invoke_agent", "invoke_workflow")
_SPEAKERS = {f"gen_ai.{role}.message": role for role in ("user", "assistant", "tool")}


def read_genai(span: Record, attributes: Record) -> Call | None:
    operation = attributes.get("gen_ai.operation.name")
    if operation in _NOT_CONVERSATIONS or attributes.get("llm.request.type") == "embedding":
        return None
    events = [(str(e.get("name")), attributes_of(e)) for e in as_records(span.get("events"))]
    told = {key: value for _, fields in events for key, value in fields.items()} | attributes
    request = (
        first(told, "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages")
        or _spread(told, "gen_ai.prompt")
        or [{"role": _SPEAKERS[name], **fields} for name, fields in events if name in _SPEAKERS]
    )
    response = (
        first(told, "gen_ai.output.messages", "gen_ai.completion", "gen_ai.output")
        or _spread(told, "gen_ai.completion")[:1]
        or [_choice(fields) for name, fields in events if name == "gen_ai.choice"]
        or told.get("ai.response.text")
    )
    if not request and not response:
        return None
    call = exchange(request, response or {})
    call.outer = operation in _AROUND_THE_MODEL
    return call


def _spread(attributes: Record, name: str) -> list[Record]:
    return [
        {"role": "user" if name == "gen_ai.prompt" else "assistant"}
        | message
        | {"tool_calls": numbered(message, "tool_calls")}
        for message in numbered(attributes, name)
    ]


def _choice(fields: Record) -> Any:
    return {"content": first(fields, "message.content", "content", "message")}
