"""The tool calls, model and usage of a known protocol's stream, as one reply would have them."""

from typing import Any

from baremo.providers.shapes import as_list, as_object
from baremo.targets.paths import find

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


def rebuilt(events: list[Any]) -> dict[str, Any] | None:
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


def _responses(events: list[dict[str, Any]]) -> dict[str, Any]:
    """Some servers leave the output out of the last event."""
    last = [as_object(e.get("response")) for e in events if e.get("type") == "response.completed"]
    items = [e.get("item") for e in events if e.get("type") == "response.output_item.done"]
    return last[-1] | {"object": "response", "output": items or last[-1].get("output")}


def _agent_calls(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    calls: dict[str, dict[str, Any]] = {}
    call_id = ""
    for event in events:
        if str(event.get("type")).startswith(("TOOL_CALL_", "tool-")):
            call_id = str(event.get("toolCallId") or event.get("toolCallName") or call_id)
            call = calls.setdefault(call_id, {})
            _extend(call, "arguments", event.get("delta"))
            for field, keys in _CALL_FIELDS.items():
                call.update((field, event[key]) for key in keys if event.get(key) is not None)
    return list(calls.values())


def _openai(chunks: list[dict[str, Any]]) -> dict[str, Any]:
    calls: list[dict[str, Any]] = []
    open_calls: dict[str, dict[str, Any]] = {}
    for chunk in chunks:
        for part in _call_parts(as_object(find(chunk, "choices.0.delta"))):
            index, function = str(part.get("index")), as_object(part.get("function"))
            call = open_calls.get(index)
            if call is None or _starts_another(call, part.get("id"), function.get("name")):
                call = open_calls[index] = {"id": part.get("id"), "name": "", "arguments": ""}
                calls.append(call)
            call["name"] = call["name"] or function.get("name")
            _extend(call, "arguments", function.get("arguments"))
    usage = next((chunk["usage"] for chunk in reversed(chunks) if chunk.get("usage")), None)
    return {"choices": [{"message": {"tool_calls": calls}}], "usage": usage}


def _call_parts(delta: dict[str, Any]) -> list[dict[str, Any]]:
    """`function_call` is the older form, of one call with no id."""
    listed, older = delta.get("tool_calls"), delta.get("function_call")
    parts = list(map(as_object, listed)) if isinstance(listed, list) else []
    return parts or ([{"function": older}] if older else [])


def _starts_another(call: dict[str, Any], call_id: Any, name: Any) -> bool:
    """Some servers number every call 0, or none."""
    return bool((call_id and call_id != call["id"]) or (name and call["name"] not in (name, None)))


def _anthropic(events: list[dict[str, Any]]) -> dict[str, Any]:
    blocks: list[dict[str, Any]] = []
    open_blocks: dict[str, dict[str, Any]] = {}
    usage: dict[str, Any] = {}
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


def _extend(record: dict[str, Any], key: str, piece: Any) -> None:
    if piece:
        before = record.get(key)
        joins = isinstance(piece, str) and isinstance(before, str)
        record[key] = f"{before}{piece}" if joins else piece
