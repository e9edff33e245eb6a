"""Turns a simulated user's failing conversation into an ordinary case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from baremo.checks.registry import Evidence, type_of
from baremo.checks.tool_values import condition, passes_with_no_call, tools_named
from baremo.domain.answers import Transcript, Turn
from baremo.domain.cases import Case, Check, CheckKind, Message, Source, tool_name

# Whether what was said and called so far already breaks a check that forbids it.
Breaks = Callable[[Check, Sequence[Turn]], bool]


def first_fault(
    transcript: Transcript, failed: Sequence[Check], breaks: Breaks
) -> Transcript | None:
    """The conversation up to the first reply that did something forbidden, if one did."""
    starts = ((*before.turns, reply) for before, reply in transcript.exchanges)
    return next((Transcript(s) for s in starts if any(breaks(check, s) for check in failed)), None)


@dataclass(frozen=True)
class Cut:
    """A conversation up to the reply that is to be asked for again.

    If it `is_early`, a good bot might not be done at that reply.
    """

    transcript: Transcript
    is_early: bool
    breaks: Breaks

    def case(self, original: Case, checks: Sequence[Check], *, with_goal: bool) -> Case:
        """A reference and a goal are about the end, but an attack must be refused at any turn."""
        *asked, last = turns = self.transcript.turns
        messages = tuple(Message(t.role, t.text) for t in (asked if last.is_reply else turns))
        criteria = [original.criteria]
        if original.goal and with_goal and not self.is_early:
            criteria.append(f"The user came with this goal: {original.goal}")
        keeps_reference = not self.is_early or original.source is Source.ADVERSARIAL
        return replace(
            original,
            input=messages[0].content if len(messages) == 1 else messages,
            expected=original.expected if keeps_reference else (),
            criteria="\n".join(filter(None, criteria)) or None,
            checks=tuple(checks),
            bad_answer=last.text if last.is_reply else None,
            simulated_user=None,
        )

    def checks(self, original: Case, *, is_replayed: bool) -> list[tuple[Check, Check | None]]:
        """Each check with what takes its place, or None if it is about other turns."""
        return [(check, self._kept(check, is_replayed)) for check in original.all_checks]

    def _kept(self, check: Check, is_replayed: bool) -> Check | None:
        turns = self.transcript.turns
        if check.kind == CheckKind.CALLS_TOOL and (after := condition(check, "after")):
            not_yet = Check(CheckKind.NOT_CALLS_TOOL, {"name": tool_name(check), "before": after})
            if self.breaks(not_yet, turns):
                return not_yet
        # Where the conversation is sent whole, its earlier turns call nothing.
        earlier = {call.name for call in Transcript(turns[:-1]).tool_calls}
        if _needs_a_call(check) and not is_replayed and earlier.intersection(tools_named(check)):
            return None
        only_forbids = type_of(check.kind).forbids and not _needs_a_call(check)
        return check if not self.is_early or only_forbids or self.breaks(check, turns) else None


def _needs_a_call(check: Check) -> bool:
    return type_of(check.kind).evidence is Evidence.TOOL_CALLS and not passes_with_no_call(check)
