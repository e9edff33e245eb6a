"""A chat model's reply, the same for every provider."""

from dataclasses import dataclass, field

from baremo.domain.answers import ToolCall, Usage
from baremo.formats.json_values import JsonObject


@dataclass(frozen=True, slots=True)
class Completion:
    """`usage` covers every try, and `seconds` only the last.

    `message` is the turn in OpenAI's shape, with the ids of its tool calls, for a caller that
    goes on with the conversation. `ending` is as the server wrote it.
    """

    text: str
    tool_calls: tuple[ToolCall, ...]
    message: JsonObject
    ending: object
    model: str | None = None
    system_fingerprint: str | None = None
    usage: Usage = field(default_factory=Usage)
    retries: int = 0
    seconds: float = 0.0
    only_thought: bool = False
