"""OpenAI's Responses API, for tools offered to a model that reasons."""

from baremo.formats.json_values import JsonObject, as_list, as_object, text_or_none
from baremo.formats.messages.replies import output_text
from baremo.providers.completion import ChatRequest, Completion
from baremo.providers.faults import FaultKind, ModelFault
from baremo.providers.options import RequestOptions


def request(chat: ChatRequest, options: RequestOptions) -> JsonObject:
    chosen = {"temperature": options.temperature, "max_output_tokens": chat.limit}
    return {
        "input": [item for message in chat.messages for item in _items(message)],
        # Chat Completions is not strict unless a tool asks for it, and this API is.
        "tools": [{"type": "function", "strict": False, **t["function"]} for t in chat.tools or ()],
        # The service keeps nothing, so the reasoning travels with the conversation.
        "store": False,
        "include": ["reasoning.encrypted_content"],
        **{key: value for key, value in chosen.items() if value is not None},
    }


def read(document: JsonObject) -> Completion:
    output = document.get("output")
    if not isinstance(output, list):
        raise ModelFault(FaultKind.TRANSIENT, "sent JSON that is not a response")
    items = [as_object(item) for item in output]
    parts = (as_object(part) for item in items for part in as_list(item.get("content")))
    if any(part.get("type") == "refusal" for part in parts):
        raise ModelFault(FaultKind.UNUSABLE, "declined to answer")
    calls = [
        {"id": item.get("call_id"), "type": "function", "function": item}
        for item in items
        if item.get("type") == "function_call"
    ]
    text = output_text(document)
    turn = {"role": "assistant", "content": text, "tool_calls": calls, "items": output}
    model = text_or_none(document.get("model"))
    return Completion(turn, _ending(document, items), model)


def _ending(document: JsonObject, items: list[JsonObject]) -> object:
    if reason := as_object(document.get("incomplete_details")).get("reason"):
        return reason
    if document.get("status") != "completed":
        return document.get("status")
    statuses = (item.get("status") for item in items)
    return next((status for status in statuses if status not in (None, "completed")), "completed")


def _items(message: JsonObject) -> list[JsonObject]:
    if "items" in message:
        return list(message["items"])
    if call_id := message.get("tool_call_id"):
        return [{"type": "function_call_output", "call_id": call_id, "output": message["content"]}]
    return [{"role": message["role"], "content": message["content"]}]
