"""The assistant's message in the replies of OpenAI, Anthropic, Gemini and Bedrock."""

import re
from typing import Any

from baremo.providers.shapes import as_list, as_object, output_text
from baremo.targets.documents import as_text
from baremo.targets.paths import find, steps

_ITEM = r"(\.(-?\d+|\*))?"
_STANDARD_PATH = re.compile(
    rf"choices\.0\.(message|delta)\.content|content{_ITEM}\.text|delta\.text"
    rf"|output_text|output{_ITEM}\.content{_ITEM}\.text"
    rf"|candidates\.0\.content\.parts{_ITEM}\.text|output\.message\.content{_ITEM}\.text"
)
_RESPONSE_ITEMS = ("message", "reasoning", "function_call")


def is_standard_path(path: str | None) -> bool:
    """Whether the path names the text of such a reply, streamed or not."""
    return bool(_STANDARD_PATH.fullmatch(".".join(steps(path or "."))))


def is_response(document: Any) -> bool:
    """Whether it is a reply of OpenAI's Responses API."""
    record = as_object(document)
    kinds = (as_object(item).get("type") for item in as_list(record.get("output")))
    return record.get("object") == "response" or any(kind in _RESPONSE_ITEMS for kind in kinds)


def standard_message(document: Any) -> dict[str, Any] | None:
    """Its `content` is what was said, and the rest holds any tool calls."""
    if not isinstance(document, dict):
        return None
    if isinstance(message := find(document, "choices.0.message"), dict):
        return {"role": "assistant", **message}
    if is_response(document):
        calls = [item for item in as_list(document.get("output")) if _is_of_a_call(item)]
        text = output_text(document) or document.get("output_text")
        return {"role": "assistant", "content": text, "tool_calls": calls}
    for path in ("candidates.0.content.parts", "output.message.content"):
        if isinstance(parts := find(document, path), list):
            return {"role": "assistant", "content": _said_in(parts), "parts": parts}
    blocks = document.get("content")
    if isinstance(blocks, list) and all(isinstance(b, dict) and "type" in b for b in blocks):
        return {"role": "assistant", "content": blocks}
    return None


def standard_piece(data: Any) -> str | None:
    """The text in one event of such a stream; None for an event of another shape."""
    if isinstance(delta := find(data, "choices.0.delta"), dict):
        return _text(delta.get("content"))
    if isinstance(parts := find(data, "candidates.0.content.parts"), list):
        return _said_in(parts)
    if find(data, "delta.type") == "text_delta" or find(data, "type") == "content_block_delta":
        return _text(find(data, "delta.text"))
    return None


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content  # as it came, since a character's halves may be in two events
    return as_text(content) if content and isinstance(content, list) else ""


def _said_in(parts: list[Any]) -> str:
    return "".join(_text(p.get("text")) for p in map(as_object, parts) if not p.get("thought"))


def _is_of_a_call(item: Any) -> bool:
    return str(as_object(item).get("type")).endswith(("_call", "_call_output"))
