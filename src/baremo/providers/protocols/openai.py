"""Chat completions, as OpenAI and those that follow it write them."""

from baremo.formats.json_values import JsonObject, as_object, text_or_none
from baremo.formats.messages.content import said_in
from baremo.formats.messages.tool_calls import listed_calls
from baremo.formats.paths import find
from baremo.providers import probabilities
from baremo.providers.completion import ChatRequest, Completion
from baremo.providers.faults import FaultKind, ModelFault
from baremo.providers.options import RequestOptions


def request(chat: ChatRequest, options: RequestOptions) -> JsonObject:
    body = {"messages": chat.messages, **options.fields(chat.limit)}
    if chat.wants_probabilities:
        body |= probabilities.REQUEST_FIELDS
    if chat.tools:
        body["tools"] = chat.tools
    if chat.tools and options.reasoning_back:
        empty = {"reasoning_content": ""}
        body["messages"] = [empty | m if m["role"] == "assistant" else m for m in chat.messages]
    if chat.schema and options.json_modes[:1] == ("schema",):
        described = {"name": "reply", "strict": True, "schema": chat.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": described}
    elif chat.schema and options.json_modes:
        body["response_format"] = {"type": "json_object"}
    return body


def read(document: JsonObject) -> Completion:
    choice = as_object(find(document, "choices.0"))
    message = as_object(choice.get("message"))
    if message.get("refusal"):
        raise ModelFault(FaultKind.UNUSABLE, "declined to answer")
    # A plain server names no ending, and a gateway may put an error in its place.
    ending = "error" if choice.get("error") else choice.get("finish_reason", "stop")
    content = message.get("content")
    if not isinstance(content, str | list | None) or not (message or choice.get("finish_reason")):
        raise ModelFault(FaultKind.TRANSIENT, "sent JSON that is not a chat completion")
    text = said_in(content)
    calls = [_with_id(call, number) for number, call in enumerate(listed_calls(message))]
    turn: JsonObject = {"role": "assistant", "content": text}
    if calls:
        turn["tool_calls"] = calls
        if reasoning := message.get("reasoning_content"):
            turn["reasoning_content"] = reasoning  # DeepSeek wants it back with the results
    thought = message.get("reasoning_content") or message.get("reasoning")
    return Completion(
        turn,
        ending,
        text_or_none(document.get("model")),
        text_or_none(document.get("system_fingerprint")),
        only_thought=bool(thought) and not (calls or text.strip()),
        first_tokens=probabilities.first_tokens(choice),
    )


def _with_id(call: JsonObject, number: int) -> JsonObject:
    """Some servers give a call no id, and its result must name one."""
    return {"type": "function", **call, "id": call.get("id") or f"call_{number}"}
