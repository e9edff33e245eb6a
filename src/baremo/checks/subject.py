"""What a check's rule is given to look at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from baremo.domain.answers import Answer, Missing, Transcript
from baremo.domain.cases import Case, Check

_LONGEST_QUOTE = 80


class PersonalData(Protocol):
    """What checks need of the privacy layer, which lies above them."""

    def may_be_in(self, text: str) -> bool: ...

    def leaked_in(self, case: Case, reply: str) -> Sequence[str]:
        """The kinds of identifier in the reply that the case did not give the target."""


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

    def replies(self) -> Iterator[tuple[str, Transcript, str]]:
        """Each reply that the user read: how to name it, what was said before, and its text."""
        exchanges = self.transcript.exchanges
        if isinstance(self.outcome, Answer):
            before, last = exchanges.pop()
            yield "the answer", before, last.text
        for number, (before, reply) in enumerate(exchanges, 1):
            yield f"the reply to turn {number}", before, reply.text

    def quoted(self, check: Check) -> str:
        """The check's text for an explanation, or its number where the text may be personal."""
        text = str(check.value)
        if self.personal_data.may_be_in(text) or len(text) > _LONGEST_QUOTE:
            return f"the text of check {self.case.all_checks.index(check) + 1}"
        return f'"{text}"'
