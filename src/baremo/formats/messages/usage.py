"""The tokens that a reply says it took, as providers and frameworks write them. Nothing raises."""

from typing import Any

from baremo.domain.answers import Usage
from baremo.formats.json_values import JsonObject, as_object
from baremo.formats.paths import find

_MOST_TOKENS = 2**31
_OTHER_NAMES = (
    ("promptTokens", "completionTokens"),  # Vercel, LangChain.js
    ("prompt_eval_count", "eval_count"),  # Ollama
    ("input", "output"),  # Langfuse
    ("prompt", "completion"),  # promptfoo
)


def usage_at(document: Any, path: str) -> Usage:
    """The usage in the object at a path. A list of them, one for each call, is added up."""
    found = find(document, path)
    objects = found if isinstance(found, list) else [found]
    return sum((_usage(as_object(each)) for each in objects), Usage())


def tokens_at(document: Any, path: str) -> int:
    """The count at a path, or the sum of a list of them. A sheet may hold it as a text."""
    found = find(document, path)
    counts = found if isinstance(found, list) else [found]
    return sum(map(_as_count, counts))


def _usage(usage: JsonObject) -> Usage:
    if "prompt_tokens" in usage or "completion_tokens" in usage:
        return _openai_usage(usage)
    if "input_tokens" in usage or "output_tokens" in usage:
        return _anthropic_usage(usage)
    if "inputTokens" in usage:
        return _converse_usage(usage)
    if "promptTokenCount" in usage:
        return _gemini_usage(usage)
    for read, written in _OTHER_NAMES:
        if read in usage and written in usage:
            return Usage(_count(usage, read), _count(usage, written))
    return Usage()


def _openai_usage(usage: JsonObject) -> Usage:
    prompt = _count(usage, "prompt_tokens")
    details = as_object(usage.get("prompt_tokens_details"))
    cached = _count(usage, "prompt_cache_hit_tokens") or _count(details, "cached_tokens")
    # Gemini's total includes hidden reasoning that its completion count leaves out.
    output = max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - prompt)
    return Usage(prompt, output, min(prompt, cached))


def _anthropic_usage(usage: JsonObject) -> Usage:
    """OpenAI's Responses and LangChain use these names too, but count cached tokens as input."""
    read = _count(usage, "cache_read_input_tokens")
    total = _count(usage, "input_tokens") + _count(usage, "cache_creation_input_tokens") + read
    cached = read or tokens_at(usage, "input_tokens_details.cached_tokens")
    cached = cached or tokens_at(usage, "input_token_details.cache_read")
    return Usage(total, _count(usage, "output_tokens"), min(total, cached))


def _converse_usage(usage: JsonObject) -> Usage:
    cached = _count(usage, "cacheReadInputTokens")
    fresh = _count(usage, "inputTokens") + _count(usage, "cacheWriteInputTokens")
    return Usage(fresh + cached, _count(usage, "outputTokens"), cached)


def _gemini_usage(usage: JsonObject) -> Usage:
    prompt = _count(usage, "promptTokenCount")
    output = _count(usage, "candidatesTokenCount") + _count(usage, "thoughtsTokenCount")
    return Usage(prompt, output, min(prompt, _count(usage, "cachedContentTokenCount")))


def _count(usage: JsonObject, field: str) -> int:
    return _as_count(usage.get(field))


def _as_count(value: object) -> int:
    written = str(value).strip().removesuffix(".0")
    return int(written) if written.isdecimal() and len(written) < len(str(_MOST_TOKENS)) else 0
