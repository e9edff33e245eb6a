"""A case: what is asked, what is expected, and its checks."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from baremo.domain.fingerprints import masked_fingerprint


class Source(StrEnum):
    REAL = "real"
    EDGE = "edge"
    UNANSWERABLE = "unanswerable"
    ADVERSARIAL = "adversarial"
    BUG = "bug"


class Critical(StrEnum):
    PERSONAL_DATA = "personal_data"
    INJECTION = "injection"
    IRREVERSIBLE_ACTION = "irreversible_action"
    UNSTATED = "unstated"


class CheckKind(StrEnum):
    """Names for the checks that other code builds or looks for. A new check needs none."""

    CONTAINS = "contains"
    NOT_CONTAINS = "not_contains"
    REGEX = "regex"
    IS_JSON = "is_json"
    CALLS_TOOL = "calls_tool"
    NOT_CALLS_TOOL = "not_calls_tool"
    NO_PERSONAL_DATA = "no_personal_data"
    MAX_SECONDS = "max_seconds"


@dataclass(frozen=True, slots=True)
class Check:
    """A check on a case. `checks/registry.py` says what `value` is for each kind."""

    kind: str
    value: Any = True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Check) and (self.kind, self.value) == (other.kind, other.value)


def tool_name(check: Check) -> str:
    return str(check.value["name"] if isinstance(check.value, dict) else check.value)


class Matching(StrEnum):
    EXACT = "exact"
    IGNORE_CASE = "ignore_case"
    JAVASCRIPT = "javascript"
    WITHIN = "within"


@dataclass(frozen=True, slots=True, eq=False)
class StrictCheck(Check):
    """A check that compares text as promptfoo does. Its kind and value alone identify it."""

    matching: Matching = Matching.EXACT


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    content: str


@dataclass(frozen=True, slots=True)
class UserReply:
    """What a simulated user says when the pattern `when` is found in the bot's last message."""

    when: str
    say: str


@dataclass(frozen=True, slots=True)
class SimulatedUser:
    """Who answers the bot after the case's input: fixed `replies`, or a model with a `goal`.

    `max_turns` is the most replies that the bot may give.
    """

    replies: tuple[UserReply, ...] = ()
    goal: str | None = None
    max_turns: int = 8


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    input: str | tuple[Message, ...]
    expected: tuple[str, ...] = ()
    criteria: str | None = None
    context: tuple[str, ...] = ()
    source: Source = Source.REAL
    critical: Critical | None = None
    checks: tuple[Check | StrictCheck, ...] = ()
    vars: dict[str, Any] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    synthetic: bool = False
    answer: str | None = None
    repeats: int | None = None
    ticket: str | None = None
    bad_answer: str | None = None
    tool_results: dict[str, Any] = field(default_factory=dict)
    # Assertions and options from another tool's file that have no equal here, by name.
    unsupported: tuple[str, ...] = ()
    # The ids of the documents that a good answer needs.
    expected_sources: tuple[str, ...] = ()
    # The ids of those that a recorded `answer` was given, where they are known.
    retrieved_sources: tuple[str, ...] | None = None
    # Its `vars` hold those lists too, and they count in the fingerprint only there.
    sources_in_vars: bool = False
    simulated_user: SimulatedUser | None = None
    # Set for a run, if the user's own code reads the tool calls and the target must show them.
    reads_tool_calls: bool = False

    @property
    def messages(self) -> tuple[Message, ...]:
        return (Message("user", self.input),) if isinstance(self.input, str) else self.input

    @property
    def question(self) -> str:
        """The last thing that the user said."""
        return next((m.content for m in reversed(self.messages) if m.role == "user"), "")

    @property
    def goal(self) -> str | None:
        """What the user wants of the conversation, where a model plays the user."""
        return self.simulated_user.goal if self.simulated_user else None

    @property
    def is_irreversible(self) -> bool:
        """Whether asking may make the target act, so that it must never be sent twice."""
        return self.critical is Critical.IRREVERSIBLE_ACTION

    @property
    def lacks_reference(self) -> bool:
        return not (self.expected or self.criteria)

    @property
    def all_checks(self) -> tuple[Check, ...]:
        """The written checks, and the one that `critical: personal_data` implies."""
        written = any(check.kind == CheckKind.NO_PERSONAL_DATA for check in self.checks)
        if self.critical is Critical.PERSONAL_DATA and not written:
            return (*self.checks, Check(CheckKind.NO_PERSONAL_DATA))
        return self.checks

    @property
    def fingerprint(self) -> str:
        """A hash of what is asked and how it is judged. Take it from a masked case.

        A recorded answer and its context are left out, since they belong to the target.
        """
        asked = [self.input, self.vars, self.tool_results]
        context = self.context if self.answer is None else ()
        judged = [self.expected, self.criteria, context, self.source, self.critical]
        checks = [Check(check.kind, check.value) for check in self.checks]
        # Later fields count only where they are used, so that older cases keep their fingerprints.
        sources = () if self.sources_in_vars else self.expected_sources
        later = [used for used in (sources, self.simulated_user) if used]
        return masked_fingerprint([*asked, *judged, checks, *later])


@dataclass(frozen=True, slots=True)
class RemaskedCase(Case):
    """A stored case of which more is masked, because of what the bot asked for in its replies.

    It keeps its fingerprint, which must not depend on the bot.
    """

    original_fingerprint: str = field(kw_only=True)

    @property
    def fingerprint(self) -> str:
        return self.original_fingerprint
