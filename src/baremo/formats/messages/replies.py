"""A model's reply in the shape of OpenAI, Anthropic, Gemini or Bedrock: its message and ending.

Targets answer in these shapes too. A server may put anything in any field, so nothing here raises.
"""

import re
from collections.abc import Collection
from typing import Any

from baremo.formats.json_values import JsonObject, as_list, as_object
from baremo.formats.messages.content import said_in
from baremo.formats.paths import find, steps

_ITEM = r"(\.(-?\d+|\*))?"
_STANDARD_PATH = re.compile(
    rf"choices\.0\.(message|delta)\.content|content{_ITEM}\.text|delta\.text"
    rf"|output_text|output{_ITEM}\.content{_ITEM}\.text"
    rf"|candidates\.0\.content\.parts{_ITEM}\.text|output\.message\.content{_ITEM}\.text"
)
_RESPONSE_ITEMS = ("message", "reasoning", "function_call")
# Compared in lower case, without hyphens or underscores: Gemini writes STOP, Vercel tool-calls.
_WHOLE_ENDINGS = (
    *("stop", "toolcalls", "functioncall"),  # OpenAI, Gemini, Ollama, Vercel
    *("endturn", "stopsequence", "tooluse"),  # Anthropic, Bedrock
    *("complete", "toolcall"),  # Cohere
    *("eos", "eostoken"),  # Together, Hugging Face's TGI
    "word",  # llama.cpp, at a stop sequence
    "completed",  # OpenAI's Responses
)


def standard_message(document: Any) -> JsonObject | None:
    """The assistant's message: `content` is what was said, and the rest holds any tool calls.

    None for a reply in no provider's shape.
    """
    if not isinstance(document, dict):
        return None
    if isinstance(message := find(document, "choices.0.message"), dict):
        return {"role": "assistant", **message}
    if is_responses_reply(document):
        calls = [item for item in as_list(document.get("output")) if _is_call_item(item)]
        text = output_text(document) or document.get("output_text")
        return {"role": "assistant", "content": text, "tool_calls": calls}
    for path in ("candidates.0.content.parts", "output.message.content"):
        if isinstance(parts := find(document, path), list):
            return {"role": "assistant", "content": said_in(parts), "parts": parts}
    blocks = document.get("content")
    if isinstance(blocks, list) and all("type" in as_object(block) for block in blocks):
        return {"role": "assistant", "content": blocks}
    return None


def is_standard_path(path: str | None) -> bool:
    """Whether the path names the text of a provider's reply, streamed or not."""
    return bool(_STANDARD_PATH.fullmatch(".".join(steps(path or "."))))


def is_responses_reply(document: JsonObject) -> bool:
    """Whether it is a reply of OpenAI's Responses API."""
    kinds = (as_object(item).get("type") for item in as_list(document.get("output")))
    return document.get("object") == "response" or any(kind in _RESPONSE_ITEMS for kind in kinds)


def output_text(document: JsonObject) -> str:
    """What the assistant says in a reply of OpenAI's Responses API."""
    items = map(as_object, as_list(document.get("output")))
    texts = (said_in(item.get("content")) for item in items if item.get("type") == "message")
    return "\n\n".join(filter(None, texts))


def is_whole(ending: object, whole_endings: Collection[str] = ()) -> bool:
    """Whether the ending is known to leave a reply whole, or is among the user's `whole_endings`.

    A null ending is that of a reply still being written.
    """
    written = "null" if ending is None else ending
    if not isinstance(written, str):
        return False
    return written in whole_endings or re.sub("[_-]", "", written.lower()) in _WHOLE_ENDINGS


def _is_call_item(item: Any) -> bool:
    return str(as_object(item).get("type")).endswith(("_call", "_call_output"))
