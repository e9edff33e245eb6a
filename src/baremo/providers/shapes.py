"""Parts of OpenAI's and Anthropic's replies, for providers and for targets that answer like them.

A server may put anything in any field, so nothing here raises.
"""

import json
from typing import Any

from baremo.domain.answers import UNREADABLE, Usage

Json = dict[str, Any]

_MOST_TOKENS = 2**31


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def first_choice(document: object) -> Json:
    choices = as_object(document).get("choices")
    return as_object(choices[0]) if isinstance(choices, list) and choices else {}


def output_text(document: object) -> str:
    """What the assistant says in a reply of OpenAI's Responses API."""
    items = map(as_object, as_list(as_object(document).get("output")))
    messages = (item for item in items if item.get("type") == "message")
    texts = (
        "".join(
            text_or_none(part.get("text")) or ""
            for part in map(as_object, as_list(message.get("content")))
            if part.get("type") == "output_text"
        )
        for message in messages
    )
    return "\n\n".join(filter(None, texts))


def arguments_of(written: object) -> Json:
    """A tool call's arguments, which come as an object or as its JSON text."""
    if not written:
        return {}
    try:
        arguments = json.loads(written, strict=False) if isinstance(written, str) else written
    except (ValueError, RecursionError):
        arguments = None
    return arguments if isinstance(arguments, dict) else {UNREADABLE: written}


def usage_in(document: object) -> Usage:
    usage = as_object(as_object(document).get("usage"))
    if "prompt_tokens" in usage or "completion_tokens" in usage:
        return _openai_usage(usage)
    return _converse_usage(usage) if "inputTokens" in usage else _anthropic_usage(usage)


def _openai_usage(usage: Json) -> Usage:
    prompt = _count(usage, "prompt_tokens")
    details = as_object(usage.get("prompt_tokens_details"))
    cached = _count(usage, "prompt_cache_hit_tokens") or _count(details, "cached_tokens")
    # Gemini's total includes hidden reasoning that its completion count leaves out.
    output = max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - prompt)
    return Usage(prompt, output, min(prompt, cached))


def _anthropic_usage(usage: Json) -> Usage:
    """OpenAI's Responses use the same names, but count cached tokens among the input tokens."""
    read = _count(usage, "cache_read_input_tokens")
    total = _count(usage, "input_tokens") + _count(usage, "cache_creation_input_tokens") + read
    cached = read or _count(as_object(usage.get("input_tokens_details")), "cached_tokens")
    return Usage(total, _count(usage, "output_tokens"), min(total, cached))


def _converse_usage(usage: Json) -> Usage:
    cached = _count(usage, "cacheReadInputTokens")
    fresh = _count(usage, "inputTokens") + _count(usage, "cacheWriteInputTokens")
    return Usage(fresh + cached, _count(usage, "outputTokens"), cached)


def _count(usage: Json, field: str) -> int:
    tokens = usage.get(field)
    return tokens if type(tokens) is int and 0 < tokens < _MOST_TOKENS else 0
