"""A reply that a known protocol streams: the text of each event, and the whole put together."""

from typing import Any

from baremo.formats.json_values import JsonObject, as_list, as_object
from baremo.formats.messages.content import said_in, text_of
from baremo.formats.messages.tool_calls import listed_calls
from baremo.formats.paths import find

# AG-UI's events and Vercel's.
_AGENT_EVENTS = (
    *("RUN_STARTED", "RUN_FINISHED", "TOOL_CALL_START"),
    *("start-step", "text-start", "text-delta", "tool-input-available"),
)
_CALL_FIELDS = {
    "name": ("toolCallName", "toolName"),
    "arguments": ("args", "input"),
    "result": ("content", "result", "output"),
}


def standard_piece(data: Any) -> str | None:
    """The text in one event of OpenAI's, Gemini's or Anthropic's; None for any other event."""
    if isinstance(delta := find(data, "choices.0.delta"), dict):
        return _piece(delta.get("content"))
    if isinstance(parts := find(data, "candidates.0.content.parts"), list):
        return said_in(parts)
    if find(data, "delta.type") == "text_delta" or find(data, "type") == "content_block_delta":
        return _piece(find(data, "delta.text"))
    return None


def as_one_reply(events: list[Any]) -> JsonObject | None:
    """The stream's tool calls, model and usage, as they would be in a reply that came whole."""
    records = [data for data in events if isinstance(data, dict)]
    kinds = {str(data.get("type")) for data in records}
    if any(isinstance(find(data, "choices.0.delta"), dict) for data in records):
        return _openai(records)
    if "content_block_start" in kinds:
        return _anthropic(records)
    if "response.completed" in kinds:
        return _responses(records)
    if any("candidates" in data for data in records):
        parts = [p for data in records for p in as_list(find(data, "candidates.0.content.parts"))]
        return {"candidates": [{"content": {"parts": parts}}]}
    return {"tool_calls": _agent_calls(records)} if kinds.intersection(_AGENT_EVENTS) else None


def _piece(content: Any) -> str:
    if isinstance(content, str):
        return content  # as it came, since a character's halves may be in two events
    return text_of(content) if content and isinstance(content, list) else ""


def _responses(events: list[JsonObject]) -> JsonObject:
    """Some servers leave the output out of the last event."""
    last = [as_object(e.get("response")) for e in events if e.get("type") == "response.completed"]
    items = [e.get("item") for e in events if e.get("type") == "response.output_item.done"]
    return last[-1] | {"object": "response", "output": items or last[-1].get("output")}


def _agent_calls(events: list[JsonObject]) -> list[JsonObject]:
    calls: dict[str, JsonObject] = {}
    call_id = ""
    for event in events:
        if str(event.get("type")).startswith(("TOOL_CALL_", "tool-")):
            call_id = str(event.get("toolCallId") or event.get("toolCallName") or call_id)
            call = calls.setdefault(call_id, {})
            _extend(call, "arguments", event.get("delta"))
            for field, keys in _CALL_FIELDS.items():
                call.update((field, event[key]) for key in keys if event.get(key) is not None)
    return list(calls.values())


def _openai(chunks: list[JsonObject]) -> JsonObject:
    calls: list[JsonObject] = []
    open_calls: dict[str, JsonObject] = {}
    for chunk in chunks:
        for part in listed_calls(as_object(find(chunk, "choices.0.delta"))):
            index, function = str(part.get("index")), as_object(part.get("function"))
            call = open_calls.get(index)
            if call is None or _starts_another(call, part.get("id"), function.get("name")):
                call = open_calls[index] = {"id": part.get("id"), "name": "", "arguments": ""}
                calls.append(call)
            call["name"] = call["name"] or function.get("name")
            _extend(call, "arguments", function.get("arguments"))
    usage = next((chunk["usage"] for chunk in reversed(chunks) if chunk.get("usage")), None)
    return {"choices": [{"message": {"tool_calls": calls}}], "usage": usage}


def _starts_another(call: JsonObject, call_id: Any, name: Any) -> bool:
    """Some servers number every call 0, or none."""
    return bool((call_id and call_id != call["id"]) or (name and call["name"] not in (name, None)))


def _anthropic(events: list[JsonObject]) -> JsonObject:
    blocks: list[JsonObject] = []
    open_blocks: dict[str, JsonObject] = {}
    usage: JsonObject = {}
    model = None
    for event in events:
        index, message = str(event.get("index")), as_object(event.get("message"))
        model = message.get("model") or model
        usage |= as_object(message.get("usage")) | as_object(event.get("usage"))
        if event.get("type") == "content_block_start":
            open_blocks[index] = {"type": "text", **as_object(event.get("content_block"))}
            blocks.append(open_blocks[index])
        elif event.get("type") == "content_block_delta" and index in open_blocks:
            _extend(open_blocks[index], "input", as_object(event.get("delta")).get("partial_json"))
    return {"content": blocks, "model": model, "usage": usage}


def _extend(record: JsonObject, key: str, piece: Any) -> None:
    """Adds a piece of text to a field. Anything but text replaces what is there."""
    if piece:
        before = record.get(key)
        joins = isinstance(piece, str) and isinstance(before, str)
        record[key] = f"{before}{piece}" if joins else piece
