from dataclasses import dataclass, field
from typing import Any

from baremo.domain.answers import ToolCall, Usage

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Completion:
    """`usage` covers every try, and `seconds` only the last.

    `message` is the turn in OpenAI's shape, with the ids of its tool calls, for a caller that
    goes on with the conversation.
    """

    text: str
    tool_calls: tuple[ToolCall, ...]
    message: Json
    model: str | None = None
    system_fingerprint: str | None = None
    usage: Usage = field(default_factory=Usage)
    retries: int = 0
    seconds: float = 0.0


def text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def table(value: object) -> Json:
    """A reply's field that should be an object, and may be null or anything else."""
    return value if isinstance(value, dict) else {}


def count(value: object) -> int:
    return value if type(value) is int and value > 0 else 0
