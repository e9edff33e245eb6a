"""Anthropic's Messages API, to and from OpenAI's shape."""

import orjson

from baremo.providers.completion import Completion
from baremo.providers.faults import Fault, FaultKind
from baremo.providers.openai_protocol import text_of, tool_call
from baremo.providers.options import Options
from baremo.providers.shapes import Json, as_object, text_or_none, usage_in

_REQUIRED_LIMIT = 4096
_SYSTEM_ROLES = ("system", "developer")


def request(
    messages: list[Json], tools: list[Json] | None, schema: Json | None, options: Options
) -> Json:
    body: Json = {"max_tokens": options.limit or _REQUIRED_LIMIT, "messages": _turns(messages)}
    if system := [text_of(m["content"]) or "" for m in messages if m["role"] in _SYSTEM_ROLES]:
        body["system"] = "\n\n".join(system)
    if tools:
        body["tools"] = [_tool(tool["function"]) for tool in tools]
    if schema and options.json_modes:
        body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    return body


def read(document: Json) -> Completion | Fault:
    content, usage = document.get("content"), usage_in(document)
    if not isinstance(content, list):
        return Fault(FaultKind.PASSING, "sent JSON that is not a message", usage=usage)
    text = text_of(content) or ""
    calls = [_call(block) for block in map(as_object, content) if block.get("type") == "tool_use"]
    turn: Json = {"role": "assistant", "content": text}
    if calls:
        turn |= {"tool_calls": calls, "blocks": content}  # signed thinking must come back intact
    model = text_or_none(document.get("model"))
    ending = document.get("stop_reason")
    return Completion(text, tuple(map(tool_call, calls)), turn, ending, model, usage=usage)


def _turns(messages: list[Json]) -> list[Json]:
    """Roles alternate, and the results of one turn's tool calls come in one user turn."""
    turns: list[Json] = []
    for message in messages:
        if message["role"] in _SYSTEM_ROLES or not (blocks := _blocks(message)):
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        else:
            turns.append({"role": role, "content": blocks})
    return turns


def _blocks(message: Json) -> list[Json]:
    if "blocks" in message:
        return list(message["blocks"])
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
    described = {key: function[key] for key in ("name", "description") if key in function}
    return described | {"input_schema": function.get("parameters") or {"type": "object"}}


def _call(block: Json) -> Json:
    arguments = orjson.dumps(block.get("input") or {}).decode()
    function = {"name": block.get("name", ""), "arguments": arguments}
    return {"id": block.get("id"), "type": "function", "function": function}
