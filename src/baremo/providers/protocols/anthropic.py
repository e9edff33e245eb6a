"""Anthropic's Messages API, to and from OpenAI's shape."""

from collections.abc import Callable

import orjson

from baremo.formats.json_values import JsonObject, as_object, text_or_none
from baremo.formats.messages.content import said_in
from baremo.providers.completion import ChatRequest, Completion, tool_call
from baremo.providers.faults import FaultKind, ModelFault
from baremo.providers.options import RequestOptions

_REQUIRED_LIMIT = 4096
_SYSTEM_ROLES = ("system", "developer")


def request(chat: ChatRequest, options: RequestOptions) -> JsonObject:
    limit = chat.limit or _REQUIRED_LIMIT
    body: JsonObject = {
        "max_tokens": limit,
        "messages": alternating_turns(chat.messages, _blocks),
        **options.thinking_off,
    }
    if (system := system_text(chat.messages)).strip():
        body["system"] = system
    if chat.tools:
        body["tools"] = [_tool(tool["function"]) for tool in chat.tools]
    if chat.schema and options.json_modes:
        body["output_config"] = {"format": {"type": "json_schema", "schema": chat.schema}}
    return body


def read(document: JsonObject) -> Completion:
    content = document.get("content")
    if not isinstance(content, list):
        raise ModelFault(FaultKind.TRANSIENT, "sent JSON that is not a message")
    text = said_in(content)
    calls = [
        openai_call(block) for block in map(as_object, content) if block.get("type") == "tool_use"
    ]
    turn: JsonObject = {"role": "assistant", "content": text}
    if calls:
        turn |= {"tool_calls": calls, "blocks": content}  # signed thinking must come back intact
    model = text_or_none(document.get("model"))
    ending = document.get("stop_reason")
    return Completion(turn, ending, model)


def system_text(messages: list[JsonObject]) -> str:
    return "\n\n".join(said_in(m["content"]) for m in messages if m["role"] in _SYSTEM_ROLES)


def alternating_turns(
    messages: list[JsonObject], blocks_of: Callable[[JsonObject], list[JsonObject]]
) -> list[JsonObject]:
    """Roles alternate, and the results of one turn's tool calls come in one user turn."""
    joined: list[JsonObject] = []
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


def _blocks(message: JsonObject) -> list[JsonObject]:
    text = said_in(message.get("content"))
    if call_id := message.get("tool_call_id"):
        return [{"type": "tool_result", "tool_use_id": call_id, "content": text}]
    blocks: list[JsonObject] = [{"type": "text", "text": text}] if text.strip() else []
    for call in message.get("tool_calls") or ():
        used = tool_call(call)
        blocks.append(
            {"type": "tool_use", "id": call["id"], "name": used.name, "input": used.arguments}
        )
    return blocks


def _tool(function: JsonObject) -> JsonObject:
    described = {key: function[key] for key in ("name", "description", "strict") if key in function}
    return described | {"input_schema": function.get("parameters") or {"type": "object"}}


def openai_call(block: JsonObject) -> JsonObject:
    """A `tool_use` block in OpenAI's shape."""
    arguments = orjson.dumps(block.get("input") or {}).decode()
    function = {"name": block.get("name", ""), "arguments": arguments}
    return {"id": block.get("id"), "type": "function", "function": function}
