"""Chat completions, as OpenAI and those that follow it write them."""

from baremo.domain.answers import ToolCall
from baremo.providers.completion import Completion
from baremo.providers.faults import Fault, FaultKind
from baremo.providers.options import Options
from baremo.providers.shapes import (
    BROKEN_OFF,
    Json,
    arguments_of,
    as_object,
    finish_reason,
    first_choice,
    text_or_none,
    usage_in,
)

_UNFINISHED = dict.fromkeys(BROKEN_OFF, (FaultKind.PASSING, "broke the reply off")) | {
    "length": (FaultKind.UNUSABLE, "cut the reply off at the token limit; raise max_tokens"),
    "content_filter": (FaultKind.UNUSABLE, "filtered the reply under its content policy"),
    "insufficient_system_resource": (FaultKind.BUSY, "broke the reply off for lack of capacity"),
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
    message, usage = as_object(first_choice(document).get("message")), usage_in(document)
    if unfinished := _UNFINISHED.get(finish_reason(document)):
        return Fault(*unfinished, usage=usage)
    if message.get("refusal"):
        return Fault(FaultKind.UNUSABLE, "declined to answer", usage=usage)
    text = text_of(message.get("content"))
    if not message or text is None:
        return Fault(FaultKind.PASSING, "sent JSON that is not a chat completion", usage=usage)
    listed = message.get("tool_calls")
    numbered = enumerate(listed if isinstance(listed, list) else ())
    calls = [_with_id(as_object(call), number) for number, call in numbered]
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
        parts = (as_object(part) for part in content)
        return "".join(text_or_none(p.get("text")) or "" for p in parts if p.get("type") == "text")
    return (content or "") if isinstance(content, str | None) else None


def tool_call(call: Json) -> ToolCall:
    function = as_object(call.get("function"))
    return ToolCall(str(function.get("name", "")), arguments_of(function.get("arguments")))


def _with_id(call: Json, number: int) -> Json:
    return {"type": "function", **call, "id": call.get("id") or f"call_{number}"}
