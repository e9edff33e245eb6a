"""What counts against the bot in a conversation that did not reach its end."""

from dataclasses import dataclass, replace

from baremo.checks.registry import Evidence, type_of
from baremo.domain.answers import Answer, CheckResult, Missing, Transcript
from baremo.domain.cases import Case
from baremo.scoring.scorers import Scorers


@dataclass(frozen=True, slots=True)
class OutOfTurns(Missing):
    """The user had more to say when `max_turns` was reached."""


async def unfinished(
    scorers: Scorers, case: Case, so_far: Answer, why: Missing
) -> tuple[Missing, tuple[CheckResult, ...]]:
    """The missing answer and its checks. None passes, and those that forbid may fail.

    If fixed replies ran out of turns, no model is to blame, so any check may fail.
    """
    missing = replace(why, turns=Transcript.of(case, so_far).turns, usage=so_far.usage)
    had_its_chance = isinstance(why, OutOfTurns) and not case.goal
    checks = list(scorers.check_unanswered(case, missing))
    for place, check in enumerate(await scorers.run_checks(case, so_far)):
        # A missing answer has no duration, so a slow reply shows only here.
        if check.passed is False and type_of(check.kind).evidence is Evidence.DURATION:
            checks[place] = check
        elif check.passed is False and had_its_chance:
            checks[place] = replace(check, explanation=f"{check.explanation}; {why.cause}")
    return missing, tuple(checks)
