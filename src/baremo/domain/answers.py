from dataclasses import dataclass, field, fields
from typing import Any

from baremo.domain.cases import CheckKind


@dataclass(frozen=True, slots=True)
class Usage:
    """Cached tokens are part of the input tokens. `cost` is None where no price is configured."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            sum(costs) if costs else None,
        )


@dataclass(frozen=True, slots=True)
class Missing:
    """An answer or a score that could not be had. `usage` is what the tries were billed."""

    cause: str
    timed_out: bool = False
    usage: Usage = Usage()


@dataclass(frozen=True, slots=True)
class Lost(Missing):
    """Missing through an outage, which says nothing of the target. Only this is asked for again."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    result: str | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    context: tuple[str, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    model: str | None = None
    seconds: float = 0.0
    first_token_seconds: float | None = None
    retries: int = 0
    usage: Usage = Usage()


@dataclass(frozen=True, slots=True)
class ReplayedAnswer(Answer):
    """The last reply of a conversation that was sent turn by turn.

    The earlier replies are for the checks alone. Nothing masks them, so `last` is what is kept.
    """

    earlier_replies: tuple[str, ...] = ()

    @property
    def last(self) -> Answer:
        return Answer(**{each.name: getattr(self, each.name) for each in fields(Answer)})


@dataclass(frozen=True, slots=True)
class Score:
    """`model` and `system_fingerprint` are as the judge's provider served them."""

    value: float
    explanation: str
    model: str | None = None
    system_fingerprint: str | None = None
    usage: Usage = Usage()


@dataclass(frozen=True, slots=True)
class CheckResult:
    """`passed` is None where there was no answer to check."""

    kind: CheckKind
    passed: bool | None
    explanation: str = ""


@dataclass(frozen=True, slots=True)
class Overrule:
    """A person's score, which counts in place of the judge's."""

    metric: str
    value: float
    by: str
    reason: str


@dataclass(frozen=True, slots=True)
class ScoredAnswer:
    """One case in one repeat (from 1), masked. `scores` has each metric that applies to it."""

    case_id: str
    repeat: int
    answer: Answer | Missing
    checks: tuple[CheckResult, ...] = ()
    scores: dict[str, Score | Missing] = field(default_factory=dict)
    overrules: tuple[Overrule, ...] = ()

    @property
    def failed_a_check(self) -> bool:
        return any(check.passed is False for check in self.checks)

    @property
    def usage(self) -> Usage:
        parts = (self.answer, *self.scores.values())
        return sum((part.usage for part in parts), Usage())
