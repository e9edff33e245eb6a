"""Anthropic's Messages API, to and from OpenAI's shape."""

from collections.abc import Callable

import orjson

from baremo.providers.completion import Completion
from baremo.providers.faults import FaultKind, ModelFault
from baremo.providers.openai_protocol import text_of, tool_call
from baremo.providers.options import Options
from baremo.providers.shapes import Json, as_object, text_or_none

_REQUIRED_LIMIT = 4096
_SYSTEM_ROLES = ("system", "developer")


def request(
    messages: list[Json], tools: list[Json] | None, schema: Json | None, options: Options
) -> Json:
    limit = options.limit or _REQUIRED_LIMIT
    body: Json = {"max_tokens": limit, "messages": turns(messages, _blocks), **options.thinking_off}
    if (system := system_text(messages)).strip():
        body["system"] = system
    if tools:
        body["tools"] = [_tool(tool["function"]) for tool in tools]
    if schema and options.json_modes:
        body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    return body


def read(document: Json) -> Completion:
    content = document.get("content")
    if not isinstance(content, list):
        raise ModelFault(FaultKind.TRANSIENT, "sent JSON that is not a message")
    text = text_of(content) or ""
    calls = [call_of(block) for block in map(as_object, content) if block.get("type") == "tool_use"]
    turn: Json = {"role": "assistant", "content": text}
    if calls:
        turn |= {"tool_calls": calls, "blocks": content}  # signed thinking must come back intact
    model = text_or_none(document.get("model"))
    ending = document.get("stop_reason")
    return Completion(text, tuple(map(tool_call, calls)), turn, ending, model)


def system_text(messages: list[Json]) -> str:
    return "\n\n".join(text_of(m["content"]) or "" for m in messages if m["role"] in _SYSTEM_ROLES)


def turns(messages: list[Json], blocks_of: Callable[[Json], list[Json]]) -> list[Json]:
    """Roles alternate, and the results of one turn's tool calls come in one user turn."""
    joined: list[Json] = []
    for message in messages:
        blocks = list(message.get("blocks") or blocks_of(message))
        if message["role"] in _SYSTEM_ROLES or not blocks:
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        if joined and joined[-1]["role"] == role:
            joined[-1]["content"] += blocks
        else:
            joined.append({"role": role, "content": blocks})
    return joined


def _blocks(message: Json) -> list[Json]:
    text = text_of(message.get("content"))
    if call_id := message.get("tool_call_id"):
        return [{"type": "tool_result", "tool_use_id": call_id, "content": text}]
    blocks: list[Json] = [{"type": "text", "text": text}] if text and text.strip() else []
    for call in message.get("tool_calls") or ():
        used = tool_call(call)
        blocks.append(
            {"type": "tool_use", "id": call["id"], "name": used.name, "input": used.arguments}
        )
    return blocks


def _tool(function: Json) -> Json:
    described = {key: function[key] for key in ("name", "description", "strict") if key in function}
    return described | {"input_schema": function.get("parameters") or {"type": "object"}}


def call_of(block: Json) -> Json:
    arguments = orjson.dumps(block.get("input") or {}).decode()
    function = {"name": block.get("name", ""), "arguments": arguments}
    return {"id": block.get("id"), "type": "function", "function": function}
