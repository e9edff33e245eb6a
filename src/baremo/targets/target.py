"""What every kind of target provides, and a session: one conversation with it."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import replace

from baremo.checks.registry import Evidence, checks_on
from baremo.domain.answers import Answer, Missing, Transcript, Turn, Usage
from baremo.domain.cases import Case

GetReply = Callable[["Session"], Awaitable[Answer | Missing]]


class Session:
    """One conversation with a target. It keeps what has been said, unmasked, in `turns`."""

    def __init__(self, case: Case, get_reply: GetReply) -> None:
        self.id = str(uuid.uuid4())
        self.case = case
        self.turns: list[Turn] = []
        self.replies: list[Answer] = []
        self._get_reply = get_reply

    async def send(self, turn: Turn) -> Answer | Missing:
        """Get the target's reply to a turn. Raises Stopped or ConfigError if no case can run."""
        self.turns.append(turn)
        reply = await self._get_reply(self)
        if isinstance(reply, Answer):
            self.replies.append(reply)
            self.turns.append(reply.as_turn)
        else:
            self.turns += reply.turns  # the part of a reply that came before its failure
        return reply

    @property
    def transcript(self) -> Transcript:
        return Transcript(tuple(self.turns))

    @property
    def messages(self) -> list[dict[str, str]]:
        """The turns so far, as chat APIs take them."""
        return [{"role": turn.role, "content": turn.text} for turn in self.turns]

    @property
    def input(self) -> str | list[dict[str, str]]:
        """What a function or a command is given: a single question's text, or else the messages."""
        is_question = isinstance(self.case.input, str) and len(self.turns) == 1
        return self.turns[0].text if is_question else self.messages

    def result(self, last: Answer | Missing) -> Answer | Missing:
        """The whole conversation as one answer, given the reply or the failure that ended it."""
        if self.transcript == Transcript.of(self.case, last):
            return last
        usage = sum((reply.usage for reply in self.replies), Usage())
        if any(reply.usage.cost is None for reply in self.replies):
            usage = replace(usage, cost=None)
        if isinstance(last, Missing):
            return replace(last, turns=tuple(self.turns), usage=usage + last.usage)
        slowest = max(reply.seconds for reply in self.replies)
        return replace(last.with_turns(self.turns), seconds=slowest, usage=usage)


class Target(ABC):
    """The AI feature under test. A kind of target says what it refuses and how it gets a reply."""

    gives_context = False
    shows_tool_calls = False
    # Whether a case's conversation is sent one user message at a time, rather than whole.
    replays = False

    @abstractmethod
    def refuse(self, case: Case) -> str | None:
        """Why this target cannot run the case, known before any call."""

    @abstractmethod
    def open(self, case: Case) -> Session:
        """Start a new conversation. Nothing is called yet."""

    def requests_for(self, case: Case) -> int:
        """The calls that one answer takes, without retries."""
        return 1

    async def retrying(
        self, case: Case, converse: GetReply, may_restart: Callable[[Session], bool]
    ) -> Answer | Missing:
        """Hold the conversation in a new session. A target may start it again after a fault."""
        return await converse(self.open(case))

    async def aclose(self) -> None:  # noqa: B027
        """Release connections and processes."""

    def _refuse_tool_checks(self, case: Case, remedy: str) -> str | None:
        if checks_on(Evidence.TOOL_CALLS, case) and not self.shows_tool_calls:
            return f"it has a tool check, and this target's tool calls cannot be seen; {remedy}"
        return None
