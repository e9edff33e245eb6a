"""What a chat model is asked and what it replies, the same for every provider."""

from dataclasses import dataclass, field

from baremo.domain.answers import ToolCall, Usage
from baremo.formats.json_values import JsonObject, as_object
from baremo.formats.messages.tool_calls import arguments_of


@dataclass(frozen=True, slots=True)
class Opening:
    """Asks for only the first `tokens` of a reply, so that reaching that limit is no fault."""

    tokens: int
    with_probabilities: bool = False


@dataclass(slots=True)
class ChatRequest:
    """Messages and tools are in OpenAI's shape. `schema` asks for JSON; `limit` is in tokens."""

    messages: list[JsonObject]
    tools: list[JsonObject] | None = None
    schema: JsonObject | None = None
    limit: int | None = None
    opening: Opening | None = None

    @property
    def wants_probabilities(self) -> bool:
        return self.opening is not None and self.opening.with_probabilities


@dataclass(frozen=True, slots=True)
class Completion:
    """`usage` covers every try, and `seconds` only the last.

    `message` is the turn in OpenAI's shape, with the ids of its tool calls, for a caller that
    goes on with the conversation. `ending` is as the server wrote it. `first_tokens` are those
    that the reply could have begun with, each with its probability, if they were asked for.
    """

    message: JsonObject
    ending: object
    model: str | None = None
    system_fingerprint: str | None = None
    usage: Usage = field(default_factory=Usage)
    retries: int = 0
    seconds: float = 0.0
    only_thought: bool = False
    first_tokens: tuple[tuple[str, float], ...] = ()

    @property
    def text(self) -> str:
        return str(self.message["content"])

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(map(tool_call, self.message.get("tool_calls", ())))


def tool_call(call: JsonObject) -> ToolCall:
    """Reads one item of a message's `tool_calls`."""
    function = as_object(call.get("function"))
    return ToolCall(str(function.get("name", "")), arguments_of(function.get("arguments")))
