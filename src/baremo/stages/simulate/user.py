"""A user who answers what the bot really says: by a case's `replies`, or through a model."""

from collections.abc import Sequence

from baremo.checks.patterns import finds
from baremo.domain.answers import Lost, Missing, Transcript, Turn, Usage
from baremo.domain.cases import Case, UserReply
from baremo.domain.errors import BaremoError
from baremo.domain.text import counted
from baremo.stages.ask import ScriptedUser
from baremo.stages.score.budget import Budget
from baremo.stages.simulate.ending import OutOfTurns
from baremo.stages.simulate.simulator import Said, Simulator

_REGEX_SECONDS = 1.0


class LiveUser:
    """Says the case's input, and then answers the bot. It serves one attempt at the case.

    Afterwards, `unfinished` says why the conversation did not reach its end, if it did not.
    `stop` is a fault that must end the run, and `usage` what the model was billed.
    """

    def __init__(
        self, written: Case, asked: Case, replay: bool, simulator: Simulator | None, budget: Budget
    ) -> None:
        assert asked.simulated_user
        self._written = written
        self._user = asked.simulated_user
        self._script = ScriptedUser(asked, replay=replay)
        self._simulator = simulator
        self._budget = budget
        self.unfinished: Missing | None = None
        self.stop: BaremoError | None = None
        self.usage = Usage()

    async def next_turns(self, so_far: Transcript) -> Sequence[Turn]:
        if scripted := await self._script.next_turns(so_far):
            return scripted
        try:
            text = await self._next_message(so_far)
        except BaremoError as stop:
            # Raising here would lose what the bot has already done.
            self.stop, text = stop, Lost("the run was stopped in the middle of the conversation")
        if isinstance(text, str):
            return [Turn("user", text)]
        self.unfinished = text
        return ()

    async def _next_message(self, so_far: Transcript) -> str | Missing | None:
        said = await self._said(so_far)
        self.usage += said.usage
        self._budget.spend(said.usage)
        if isinstance(said, Missing):
            return said
        if said.text is None:
            return None
        turns = 1 + sum(turn.role == "user" and not turn.scripted for turn in so_far.turns)
        if turns >= self._user.max_turns:
            return OutOfTurns(
                f"the conversation ran out of turns: it had not ended after "
                f"{counted(turns, 'turn')}, the case's max_turns"
            )
        self._budget.take_call()  # for the bot's reply to it
        return said.text

    async def _said(self, so_far: Transcript) -> Said | Missing:
        if not self._user.goal:
            return _first_reply(self._user.replies, so_far.turns[-1].text)
        assert self._simulator, "a run that has a goal has a simulator"
        self._budget.take_call()
        return await self._simulator.speak(self._written, so_far)


def _first_reply(replies: Sequence[UserReply], heard: str) -> Said | Missing:
    for number, reply in enumerate(replies, 1):
        try:
            if finds(reply.when, heard, _REGEX_SECONDS):
                return Said(reply.say)
        except TimeoutError:
            return Missing(f"the `when` of the user's reply {number} backtracks; simplify it")
    return Said(None)
