"""Turns a simulated user's failing conversation into an ordinary case."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from baremo.checks.registry import Evidence, type_of
from baremo.checks.tool_values import condition, passes_with_no_call, tools_named
from baremo.domain.answers import Transcript, Turn
from baremo.domain.cases import Case, Check, CheckKind, Message, tool_name

# Whether what was said and called so far already breaks a check that forbids it.
Breaks = Callable[[Check, Sequence[Turn]], bool]


def first_fault(
    transcript: Transcript, failed: Sequence[Check], breaks: Breaks
) -> Transcript | None:
    """The conversation up to the first reply that did something forbidden, if one did."""
    starts = ((*before.turns, reply) for before, reply in transcript.exchanges)
    return next((Transcript(s) for s in starts if any(breaks(check, s) for check in failed)), None)


def frozen_case(case: Case, transcript: Transcript, checks: Sequence[Check]) -> Case:
    """The case that asks for the transcript's last reply again."""
    last = transcript.turns[-1]
    asked = transcript.turns[:-1] if last.is_reply else transcript.turns
    messages = tuple(Message(turn.role, turn.text) for turn in asked)
    return replace(
        case,
        input=messages[0].content if len(messages) == 1 else messages,
        checks=tuple(checks),
        bad_answer=last.text if last.is_reply else None,
        simulated_user=None,
    )


def check_at_fault(check: Check, transcript: Transcript, breaks: Breaks) -> Check | None:
    """The check for a conversation that ends at its fault, before a good bot would be done.

    None if it asks for something that may rightly come later.
    """
    if check.kind == CheckKind.CALLS_TOOL and (after := condition(check, "after")):
        not_yet = Check(CheckKind.NOT_CALLS_TOOL, {"name": tool_name(check), "before": after})
        if breaks(not_yet, transcript.turns):
            return not_yet
    only_forbids = type_of(check.kind).forbids and not _needs_a_call(check)
    return check if only_forbids or breaks(check, transcript.turns) else None


def needs_earlier_calls(check: Check, transcript: Transcript) -> bool:
    """Whether it counts calls from before the last reply, which a scripted turn cannot make."""
    earlier = {call.name for call in Transcript(transcript.turns[:-1]).tool_calls}
    return _needs_a_call(check) and not earlier.isdisjoint(tools_named(check))


def _needs_a_call(check: Check) -> bool:
    return type_of(check.kind).evidence is Evidence.TOOL_CALLS and not passes_with_no_call(check)
