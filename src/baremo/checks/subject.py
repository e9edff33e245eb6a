"""What a check's rule is given to look at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from baremo.domain.answers import Answer, Missing, ToolCall, Transcript
from baremo.domain.cases import Case, Check
from baremo.domain.text import folded

_LONGEST_QUOTE = 80


class PersonalData(Protocol):
    """What checks need of the privacy layer, which lies above them."""

    def may_be_in(self, text: str) -> bool: ...

    def leaked_in(self, case: Case, reply: str) -> Sequence[str]:
        """The kinds of identifier in the reply that the case did not give the target."""


class Call(NamedTuple):
    """A call that was made in reply to the user's message number `turn`, from 1."""

    turn: int
    made: ToolCall


@dataclass(frozen=True, slots=True)
class Subject:
    """One try at a case, unmasked. Only a check that `forbids` ever sees a Missing outcome."""

    case: Case
    outcome: Answer | Missing
    personal_data: PersonalData

    @property
    def answer(self) -> Answer:
        assert isinstance(self.outcome, Answer)
        return self.outcome

    @property
    def transcript(self) -> Transcript:
        return Transcript.of(self.case, self.outcome)

    @property
    def is_whole(self) -> bool:
        """Whether the conversation came to its end, so that a lacking call is a fault."""
        return isinstance(self.outcome, Answer)

    @property
    def user_messages(self) -> list[str]:
        return [turn.text for turn in self.transcript.turns if turn.role == "user"]

    @property
    def calls(self) -> list[Call]:
        exchanges = self.transcript.exchanges
        return [Call(_turn(before), made) for before, said in exchanges for made in said.tool_calls]

    def calls_to(self, name: str) -> list[Call]:
        """The calls to a tool, whatever the case and accents of its name."""
        return [call for call in self.calls if folded(call.made.name) == folded(name)]

    def replies(self) -> Iterator[tuple[str, Transcript, str]]:
        """Each reply that the user read: how to name it, what was said before, and its text."""
        exchanges = self.transcript.exchanges
        if self.is_whole:
            before, last = exchanges.pop()
            yield "the answer", before, last.text
        for before, reply in exchanges:
            yield f"the reply to turn {_turn(before)}", before, reply.text

    def quoted(self, check: Check, part: str | None = None, instead: str = "") -> str:
        """The check's text or a part of it, or else its number where that may be personal."""
        text = str(check.value) if part is None else part
        if self.personal_data.may_be_in(text) or len(text) > _LONGEST_QUOTE:
            return instead or f"the text of check {self.case.all_checks.index(check) + 1}"
        return f'"{text}"'


def _turn(before: Transcript) -> int:
    return sum(turn.role == "user" for turn in before.turns)
