"""Chat completions, as OpenAI and those that follow it write them."""

import orjson

from baremo.domain.answers import ToolCall, Usage
from baremo.providers.completion import Completion, Json, count, table, text_or_none
from baremo.providers.faults import Fault, Kind
from baremo.providers.options import Options

_UNFINISHED = {
    "length": (Kind.SPOILED, "cut the reply off at the token limit; raise max_tokens"),
    "content_filter": (Kind.SPOILED, "filtered the reply under its content policy"),
    "insufficient_system_resource": (Kind.BUSY, "broke the reply off for lack of capacity"),
    "aborted": (Kind.PASSING, "broke the reply off"),
    "abort": (Kind.PASSING, "broke the reply off"),
    "error": (Kind.PASSING, "broke the reply off"),
}


def request(
    messages: list[Json], tools: list[Json] | None, schema: Json | None, options: Options
) -> Json:
    body = {"messages": messages, **options.fields()}
    if tools:
        body["tools"] = tools
    if schema and options.json_modes[:1] == ("schema",):
        described = {"name": "reply", "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": described}
    elif schema and options.json_modes:
        body["response_format"] = {"type": "json_object"}
    return body


def read(document: Json) -> Completion | Fault:
    choices, usage = document.get("choices"), _usage(table(document.get("usage")))
    choice = table(choices[0]) if isinstance(choices, list) and choices else {}
    message = table(choice.get("message"))
    if unfinished := _UNFINISHED.get(str(choice.get("finish_reason")).partition(":")[0]):
        return Fault(*unfinished, usage=usage)
    if message.get("refusal"):
        return Fault(Kind.SPOILED, "declined to answer", usage=usage)
    text = text_of(message.get("content"))
    if not message or text is None:
        return Fault(Kind.PASSING, "sent JSON that is not a chat completion", usage=usage)
    listed = message.get("tool_calls")
    calls = [_with_id(table(c), n) for n, c in enumerate(listed)] if type(listed) is list else []
    turn: Json = {"role": "assistant", "content": text}
    if calls:
        turn["tool_calls"] = calls
        if reasoning := message.get("reasoning_content"):
            turn["reasoning_content"] = reasoning  # DeepSeek wants it back with the results
    return Completion(
        text,
        tuple(map(tool_call, calls)),
        turn,
        text_or_none(document.get("model")),
        text_or_none(document.get("system_fingerprint")),
        usage,
    )


def text_of(content: object) -> str | None:
    """Content is a text, null, or a list of parts."""
    if isinstance(content, list):
        parts = (table(part) for part in content)
        return "".join(text_or_none(p.get("text")) or "" for p in parts if p.get("type") == "text")
    return content or "" if isinstance(content, str | None) else None


def tool_call(call: Json) -> ToolCall:
    function = table(call.get("function"))
    written = function.get("arguments") or {}
    try:
        arguments = orjson.loads(written) if isinstance(written, str) else written
    except orjson.JSONDecodeError:
        arguments = written
    named = arguments if isinstance(arguments, dict) else {"unreadable": written}
    return ToolCall(str(function.get("name", "")), named)


def _with_id(call: Json, number: int) -> Json:
    return {"type": "function", **call, "id": call.get("id") or f"call_{number}"}


def _usage(usage: Json) -> Usage:
    cached = table(usage.get("prompt_tokens_details")).get("cached_tokens")
    prompt = count(usage.get("prompt_tokens"))
    # Gemini's total includes hidden reasoning that its completion count leaves out.
    output = max(count(usage.get("completion_tokens")), count(usage.get("total_tokens")) - prompt)
    return Usage(prompt, output, min(prompt, count(usage.get("prompt_cache_hit_tokens") or cached)))
