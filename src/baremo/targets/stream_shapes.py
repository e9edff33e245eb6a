"""OpenAI's and Anthropic's streams, rebuilt as the reply that each gives unstreamed."""

from typing import Any

from baremo.providers.shapes import as_object, finish_reason
from baremo.targets.paths import find


def standard_text(data: Any) -> str:
    text = find(data, "choices.0.delta.content")
    if isinstance(data, dict) and data.get("type") == "content_block_delta":
        text = find(data, "delta.text")
    return text if isinstance(text, str) else ""


def rebuilt(events: list[Any]) -> dict[str, Any] | None:
    records = [data for data in events if isinstance(data, dict)]
    if any(isinstance(find(data, "choices.0.delta"), dict) for data in records):
        return _openai(records)
    if any(data.get("type") == "content_block_start" for data in records):
        return _anthropic(records)
    return None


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
    message = {"content": "".join(map(standard_text, chunks)), "tool_calls": calls}
    usage = next((chunk["usage"] for chunk in reversed(chunks) if chunk.get("usage")), None)
    reason = next(filter(None, map(finish_reason, reversed(chunks))), None)
    return {"choices": [{"message": message, "finish_reason": reason}], "usage": usage}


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
            _extend(open_blocks[index], "text", standard_text(event))
            _extend(open_blocks[index], "input", as_object(event.get("delta")).get("partial_json"))
    return {"content": blocks, "model": model, "usage": usage}


def _extend(record: dict[str, Any], key: str, piece: Any) -> None:
    if piece:
        before = record.get(key)
        joins = isinstance(piece, str) and isinstance(before, str)
        record[key] = f"{before}{piece}" if joins else piece
