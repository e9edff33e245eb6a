"""Chat completions, as OpenAI and those that follow it write them."""

from baremo.domain.answers import ToolCall
from baremo.providers.completion import Completion
from baremo.providers.faults import FaultKind, ModelFault
from baremo.providers.options import Options
from baremo.providers.shapes import (
    Json,
    arguments_of,
    as_list,
    as_object,
    first_choice,
    text_or_none,
)


def request(
    messages: list[Json], tools: list[Json] | None, schema: Json | None, options: Options
) -> Json:
    body = {"messages": messages, **options.fields()}
    if tools:
        body["tools"] = tools
    if tools and options.reasoning_back:
        empty = {"reasoning_content": ""}
        body["messages"] = [empty | m if m["role"] == "assistant" else m for m in messages]
    if schema and options.json_modes[:1] == ("schema",):
        described = {"name": "reply", "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": described}
    elif schema and options.json_modes:
        body["response_format"] = {"type": "json_object"}
    return body


def read(document: Json) -> Completion:
    choice = first_choice(document)
    message = as_object(choice.get("message"))
    if message.get("refusal"):
        raise ModelFault(FaultKind.UNUSABLE, "declined to answer")
    # A plain server names no ending, and a gateway may put an error in its place.
    ending = "error" if choice.get("error") else choice.get("finish_reason", "stop")
    text = text_of(message.get("content"))
    if text is None or not (message or choice.get("finish_reason")):
        raise ModelFault(FaultKind.TRANSIENT, "sent JSON that is not a chat completion")
    listed = as_list(message.get("tool_calls"))
    if not listed and (function := message.get("function_call")):
        listed = [{"function": function}]
    calls = [_with_id(as_object(call), number) for number, call in enumerate(listed)]
    turn: Json = {"role": "assistant", "content": text}
    if calls:
        turn["tool_calls"] = calls
        if reasoning := message.get("reasoning_content"):
            turn["reasoning_content"] = reasoning  # DeepSeek wants it back with the results
    thought = message.get("reasoning_content") or message.get("reasoning")
    return Completion(
        text,
        tuple(map(tool_call, calls)),
        turn,
        ending,
        text_or_none(document.get("model")),
        text_or_none(document.get("system_fingerprint")),
        only_thought=bool(thought) and not (calls or text.strip()),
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
