"""A model's reply in the shape of OpenAI, Anthropic, Gemini or Bedrock: message, ending and usage.

Targets answer in these shapes too. A server may put anything in any field, so nothing here raises.
"""

import re
from collections.abc import Collection
from typing import Any

from baremo.domain.answers import Usage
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
_MOST_TOKENS = 2**31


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


def usage_in(document: object) -> Usage:
    """The tokens that a reply says it took."""
    usage = as_object(as_object(document).get("usage"))
    if "prompt_tokens" in usage or "completion_tokens" in usage:
        return _openai_usage(usage)
    return _converse_usage(usage) if "inputTokens" in usage else _anthropic_usage(usage)


def _is_call_item(item: Any) -> bool:
    return str(as_object(item).get("type")).endswith(("_call", "_call_output"))


def _openai_usage(usage: JsonObject) -> Usage:
    prompt = _count(usage, "prompt_tokens")
    details = as_object(usage.get("prompt_tokens_details"))
    cached = _count(usage, "prompt_cache_hit_tokens") or _count(details, "cached_tokens")
    # Gemini's total includes hidden reasoning that its completion count leaves out.
    output = max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - prompt)
    return Usage(prompt, output, min(prompt, cached))


def _anthropic_usage(usage: JsonObject) -> Usage:
    """OpenAI's Responses use the same names, but count cached tokens among the input tokens."""
    read = _count(usage, "cache_read_input_tokens")
    total = _count(usage, "input_tokens") + _count(usage, "cache_creation_input_tokens") + read
    cached = read or _count(as_object(usage.get("input_tokens_details")), "cached_tokens")
    return Usage(total, _count(usage, "output_tokens"), min(total, cached))


def _converse_usage(usage: JsonObject) -> Usage:
    cached = _count(usage, "cacheReadInputTokens")
    fresh = _count(usage, "inputTokens") + _count(usage, "cacheWriteInputTokens")
    return Usage(fresh + cached, _count(usage, "outputTokens"), cached)


def _count(usage: JsonObject, field: str) -> int:
    tokens = usage.get(field)
    return tokens if type(tokens) is int and 0 < tokens < _MOST_TOKENS else 0
