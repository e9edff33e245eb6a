"""Holds a case's conversation with the target, one turn at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from baremo.domain.answers import Answer, Missing, Transcript, Turn, scripted_turns
from baremo.domain.cases import Case
from baremo.targets.target import Session, Target


class User(Protocol):
    """Whoever plays the user's side of a conversation."""

    async def next_turns(self, so_far: Transcript) -> Sequence[Turn]:
        """What to say before the target's next reply. Nothing ends the conversation."""


class ScriptedUser:
    """Says what the case says. In a replay, the bot's replies take the place of scripted ones."""

    def __init__(self, case: Case, *, replay: bool) -> None:
        turns = scripted_turns(case)
        is_replayed = replay and sum(turn.role == "user" for turn in turns) > 1
        self._steps = _replay_steps(turns) if is_replayed else [turns]

    async def next_turns(self, so_far: Transcript) -> Sequence[Turn]:
        step = len(so_far.replies)
        return self._steps[step] if step < len(self._steps) else ()


async def ask(
    target: Target,
    case: Case,
    fails_a_check: Callable[[Missing], bool] = lambda _: False,
    user: User | None = None,
) -> Answer | Missing:
    """One real try at a case, unmasked. A broken conversation is Missing, with its turns so far.

    A retry would discard those turns, so there is none once they acted or `fails_a_check`.
    """

    def may_restart(session: Session) -> bool:
        if not session.replies:
            return True
        return not (case.is_irreversible or fails_a_check(Missing("", turns=tuple(session.turns))))

    user = user or ScriptedUser(case, replay=target.replays)
    return await target.retrying(case, partial(converse, user), may_restart)


async def converse(user: User, session: Session) -> Answer | Missing:
    """Pass turns between the user and the target until the user stops or a reply is missing."""
    reply: Answer | Missing = Missing("the user said nothing")
    while turns := await user.next_turns(session.transcript):
        session.turns += turns[:-1]
        reply = await session.send(turns[-1])
        if isinstance(reply, Missing):
            break
    return session.result(reply)


def _replay_steps(turns: Sequence[Turn]) -> list[Sequence[Turn]]:
    """Each user message, with the system messages that come just before it."""
    said = [turn for turn in turns if turn.role != "assistant"]
    ends = [place for place, turn in enumerate(said, 1) if turn.role == "user"]
    return [said[start:end] for start, end in zip([0, *ends], ends, strict=False)]
