"""Chat messages as the providers and frameworks write them.

Every tracing format passes on whatever its model call held, so they all read it through here.
"""

from typing import Any

from baremo.domain.cases import Message
from baremo.domain.roles import role_named
from baremo.stages.ingest.calls import Call, Record
from baremo.stages.ingest.limits import WRAPPINGS
from baremo.stages.ingest.values import as_record, clean_text, embedded_json, first

_SPEAKERS = ("user", "assistant")
_TEXT_PARTS = (None, "text", "input_text", "output_text")
_TOOL_CALLS = ("tool_use", "tool_call", "function_call")
_TOOL_RESULTS = ("tool_result", "tool_call_response")
_HOLDERS = (
    *("messages", "contents", "input", "prompts", "question", "query", "user_input", "message"),
    *("prompt", "inputText", "text", "kwargs", "args"),
)
_ANSWERS = (
    *("candidates", "generations", "results", "messages", "message", "output"),
    *("answer", "response", "result", "body", "completion", "generation", "outputText", "text"),
)


def exchange(request: Any, response: Any = None) -> Call:
    """The last thing that the user said in a request, what came before it, and the answer."""
    turns = _turns(request)
    answer = answer_in(response)
    later: list[tuple[str, str | None]] = []
    while turns and not (turns[-1][0] == "user" and turns[-1][1]):
        later.append(turns.pop())
    if not turns:
        return Call(answer=answer)
    call = Call(turns.pop()[1], _spoken(turns), answer)
    if later and response is None:
        call.answer = later[0][1] if later[0][0] == "assistant" else None
    elif later:
        call.continues = any(role == "tool" for role, _ in later)
    return call


def history_in(messages: Any) -> tuple[Message, ...]:
    return _spoken(_turns(messages))


def answer_in(response: Any, depth: int = 0) -> str | None:
    """The text of a reply. One that calls a tool is not yet the answer."""
    if isinstance(response, str):
        inner = embedded_json(response)
        found = None if isinstance(inner, str) else answer_in(inner, depth + 1)
        return found if found or _is_reply(inner) else clean_text(response)
    if depth > WRAPPINGS:
        return None
    if isinstance(response, list):
        return _answer_in_list(response, depth)
    if not isinstance(response, dict):
        return None
    if (choices := response.get("choices")) and isinstance(choices, list):
        return answer_in(as_record(choices[0]).get("message") or choices[0], depth + 1)
    if "content" in response or "parts" in response or "kwargs" in response:
        return _final_text(response, depth)
    names = (name for name in _ANSWERS if response.get(name))
    name = "output_text" if response.get("output_text") else next(names, None)
    return answer_in(response[name], depth + 1) if name else None


def _is_reply(value: Any) -> bool:
    """Tells an encoded reply from an answer that is itself JSON."""
    item = value[-1] if isinstance(value, list) and value else value
    marks = ("role", "choices", "object", "message", "messages", "generations", "tool.name")
    return isinstance(item, dict) and any(mark in item for mark in marks)


def _answer_in_list(items: list[Any], depth: int) -> str | None:
    if streamed := "".join(_delta(item) for item in items if isinstance(item, dict)):
        return clean_text(streamed)
    return answer_in(items[-1], depth + 1) if items else None


def _delta(chunk: Record) -> str:
    choices = chunk.get("choices")
    holder = as_record(choices[0]) if isinstance(choices, list) and choices else chunk
    delta = as_record(holder.get("contentBlockDelta", holder)).get("delta")
    text = first(delta, "text", "content") if isinstance(delta, dict) else None
    return text if isinstance(text, str) else ""


def _final_text(message: Record, depth: int) -> str | None:
    body = as_record(message["kwargs"]) if "kwargs" in message else message
    content = first(body, "content", "parts")
    if isinstance(content, dict) and "parts" in content:
        return answer_in(content, depth + 1)
    role, text = _turn(message)
    if role in ("user", "tool") or body.get("tool_calls"):
        return None
    if content is not text and _has_part(content, _TOOL_CALLS, "toolUse"):
        return None
    return text or clean_text(body.get("refusal"))


def _turns(request: Any, depth: int = 0) -> list[tuple[str, str | None]]:
    inner = embedded_json(request)
    if depth > WRAPPINGS:
        return []
    if isinstance(inner, dict):
        return _turns_in_record(inner, depth)
    if not isinstance(inner, list):
        return [("user", clean_text(inner))]
    if len(inner) == 1 and (isinstance(inner[0], str) or _is_batch(inner[0])):
        return _turns(inner[0], depth + 1)
    return [_turn(message) for message in inner]


def _is_batch(item: Any) -> bool:
    """LangChain logs a list of conversations, and also takes a message as [role, text]."""
    return isinstance(item, list) and not (item and isinstance(item[0], str))


def _turns_in_record(request: Record, depth: int) -> list[tuple[str, str | None]]:
    if "role" in request:
        return [_turn(request)]
    held = first(request, *_HOLDERS)
    if held is None and len(request) == 1:
        (held,) = request.values()
    turns = _turns(held, depth + 1)
    if isinstance(held, str) and not any(role for role, _ in turns):
        return [("user", clean_text(held))]
    return turns


def _turn(message: Any) -> tuple[str, str | None]:
    if not isinstance(message, dict):
        pair = isinstance(message, list) and len(message) == 2
        message = {"role": message[0], "content": message[1]} if pair else as_record(message)
    role = message.get("role")
    if role is None:
        message, role = _unwrapped(message)
    if role == "function_call":  # an item of the Responses API, in a message's place
        role = "assistant"
    role = (role_named(role) or "") if isinstance(role, str) else ""
    content = message.get("content")
    if isinstance(content, str) and not content.startswith("[{"):
        return role, clean_text(content)
    content = first(message, "content", "parts", "contents", "text")
    text = _text_of(content)
    if text is None and _has_part(content, _TOOL_RESULTS, "toolResult", "functionResponse"):
        role = "tool"
    return role, text


def _unwrapped(message: Record) -> tuple[Record, Any]:
    """LangChain names a message's role by its type or its class, around its fields."""
    fields = as_record(first(message, "kwargs", "data", "message")) or message
    path = message.get("id")
    named = path[-1] if isinstance(path, list) and path else None
    return fields, fields.get("role") or named or message.get("type")


def _text_of(content: Any) -> str | None:
    parts = embedded_json(content)
    if isinstance(content, str) and not _are_parts(parts):
        return clean_text(content)
    texts = (_part_text(part) for part in (parts if isinstance(parts, list) else [parts]))
    return "\n".join(text for text in texts if text) or None


def _are_parts(parts: Any) -> bool:
    """Tells encoded content from JSON that a user pasted."""
    kinds = (*_TEXT_PARTS[1:], *_TOOL_CALLS, *_TOOL_RESULTS)
    return isinstance(parts, list) and (
        _has_part(parts, kinds, "toolUse", "toolResult")
        or any(isinstance(part, dict) and part.keys() == {"text"} for part in parts)
    )


def _part_text(part: Any) -> str | None:
    if not isinstance(part, dict):
        return clean_text(part)
    if part.get("type") not in _TEXT_PARTS or part.get("thought"):
        return None
    return clean_text(first(part, "text", "content"))


def _has_part(content: Any, kinds: tuple[str, ...], *keys: str) -> bool:
    content = embedded_json(content)
    return isinstance(content, list) and any(
        isinstance(part, dict) and (part.get("type") in kinds or any(key in part for key in keys))
        for part in content
    )


def _spoken(turns: list[tuple[str, str | None]]) -> tuple[Message, ...]:
    """System prompts and tool traffic belong to the target, not to a case."""
    return tuple([Message(role, text) for role, text in turns if text and role in _SPEAKERS])
