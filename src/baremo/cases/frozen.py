"""Turns a simulated user's failing conversation into an ordinary case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from baremo.checks.registry import CHECK_TYPES, Evidence, type_of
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

    If it `is_early`, a good bot might not be done at that reply. Unless it `is_replayed`, it is
    sent whole, and its earlier turns call and retrieve nothing.
    """

    transcript: Transcript
    is_early: bool
    is_replayed: bool
    breaks: Breaks

    def case(self, original: Case, checks: Sequence[Check], *, with_goal: bool) -> Case:
        """A reference and a goal are about the end, but an attack must be refused at any turn."""
        *asked, last = turns = self.transcript.turns
        messages = tuple(Message(t.role, t.text) for t in (asked if last.is_reply else turns))
        criteria = [original.criteria]
        if original.goal and with_goal and not self.is_early:
            criteria.append(f"The user came with this goal: {original.goal}")
        keeps_reference = not self.is_early or original.source is Source.ADVERSARIAL
        sources = (one for one in original.expected_sources if one not in self._unseen_sources)
        return replace(
            original,
            input=messages[0].content if len(messages) == 1 else messages,
            expected=original.expected if keeps_reference else (),
            expected_sources=() if self.is_early else tuple(sources),
            criteria="\n".join(filter(None, criteria)) or None,
            checks=tuple(checks),
            bad_answer=last.text if last.is_reply else None,
            simulated_user=None,
        )

    def checks(self, original: Case) -> list[tuple[Check, Check | None]]:
        """Each check with what takes its place, or None if it is about other turns."""
        checks = [self._not_yet(check) or check for check in original.all_checks]
        forbidding = (check for check in checks if check.kind == CheckKind.NOT_CALLS_TOOL)
        forbidden = {tool_name(check) for check in forbidding if self._is_broken(check)}
        unseen = {call.name for turn in self._unseen_turns for call in turn.tool_calls}

        def is_kept(check: Check) -> bool:
            if check.kind not in CHECK_TYPES:
                return not (self.is_early or (unseen and original.reads_tool_calls))
            if not _needs_a_call(check):
                return not self.is_early or type_of(check.kind).forbids
            can_be_met = (unseen | forbidden).isdisjoint(tools_named(check))
            return can_be_met and (not self.is_early or self._is_broken(check))

        kept = (check if is_kept(check) else None for check in checks)
        return list(zip(original.all_checks, kept, strict=True))

    def _not_yet(self, check: Check) -> Check | None:
        """What forbids the call that came too early for this check, if one did."""
        if check.kind != CheckKind.CALLS_TOOL or not (after := condition(check, "after")):
            return None
        not_yet = Check(CheckKind.NOT_CALLS_TOOL, {"name": tool_name(check), "before": after})
        return not_yet if self._is_broken(not_yet) else None

    def _is_broken(self, check: Check) -> bool:
        return self.breaks(check, self.transcript.turns)

    @property
    def _unseen_turns(self) -> Sequence[Turn]:
        return () if self.is_replayed else self.transcript.turns[:-1]

    @property
    def _unseen_sources(self) -> set[str]:
        return {source for turn in self._unseen_turns for source in turn.sources or ()}


def _needs_a_call(check: Check) -> bool:
    return type_of(check.kind).evidence is Evidence.TOOL_CALLS and not passes_with_no_call(check)
