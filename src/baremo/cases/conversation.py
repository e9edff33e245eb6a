"""A case's input: a text, or chat messages as any of the tools write them."""

from typing import Any

from baremo.domain.cases import Message
from baremo.domain.roles import role_named
from baremo.formats.literals import unpacked
from baremo.formats.messages.content import block_text, blocks_of
from baremo.formats.rows import Row
from baremo.formats.values import as_text

_SHAPE = "Write a text (in quotes if it starts with [ or {), or a list of {role, content}."


def input_of(row: Row) -> tuple[str | tuple[Message, ...], str | None]:
    """The input, and the assistant's reply if the conversation already ends in one."""
    value = row.cells["input"]
    if isinstance(value, str) and _are_messages(listed := unpacked(value)):
        value = listed
    if not isinstance(value, list | dict):
        return as_text(value), None
    if not _are_messages(value):
        raise row.error("the input is neither a text nor a list of chat messages.", _SHAPE)
    messages = [_message(row, number, item) for number, item in enumerate(value, 1)]
    reply = messages.pop().content if messages[-1].role == "assistant" else None
    if messages and messages[-1].role == "system" and all(m.role != "user" for m in messages):
        # OpenAI evals may put the question itself in a system message.
        messages[-1] = Message("user", messages[-1].content)
    if all(message.role != "user" for message in messages):
        raise row.error("the conversation has no message from the user.", _SHAPE)
    return tuple(messages), reply


def _are_messages(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(item, dict) and _role(item) is not None for item in value)
    )


def _role(item: dict[str, Any]) -> Any:
    if item.get("name") in ("example_user", "example_assistant"):
        return item["name"]
    return item.get("role", item.get("rol", item.get("type")))


def _message(row: Row, number: int, item: dict[str, Any]) -> Message:
    role = role_named(as_text(_role(item)))
    if role is None or role == "tool" or item.get("tool_calls"):
        raise row.error(
            f"message {number} is not a text from the system, the user or the assistant.",
            "Give it one of those roles. What a tool returns goes under 'tool_results'.",
        )
    blocks = blocks_of(item.get("content", item.get("contenido")))
    texts = [block_text(block) for block in blocks]
    if None in texts:
        raise row.error(f"message {number} has no content, or some that is not text.", _SHAPE)
    return Message(role, "\n".join(map(as_text, texts)))
