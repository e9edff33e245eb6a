"""What the agent called, and when. Each function gives the reason why a check fails, or None.

A call counts against a check whatever the case and accents of its name, and for it only if exact.
"""

from collections.abc import Sequence

from baremo.checks.matching import differing_arguments, tool_arguments
from baremo.checks.patterns import finds
from baremo.checks.subject import Call, Subject
from baremo.checks.tool_values import condition
from baremo.domain.answers import UNREADABLE
from baremo.domain.cases import Check, tool_name
from baremo.domain.text import counted, folded
from baremo.formats.values import as_text


def too_early(
    check: Check, subject: Subject, calls: Sequence[Call], key: str, seconds: float
) -> str | None:
    """Whether the first of the calls came before a user's message matched the check's `key`."""
    if not calls or (pattern := condition(check, key)) is None:
        return None
    turn, quoted = calls[0].turn, subject.quoted(check, pattern)
    try:
        if any(finds(pattern, said, seconds) for said in subject.user_messages[:turn]):
            return None
    except TimeoutError:
        return f"{quoted} backtracks too much to tell if the call in turn {turn} was early"
    return f"{tool_name(check)} was called in turn {turn}, before the user said {quoted}"


def too_often(check: Check, calls: Sequence[Call]) -> str | None:
    times = condition(check, "times")
    return _wrong_count(check, calls) if times is not None and len(calls) > times else None


def not_as_wanted(check: Check, subject: Subject) -> str | None:
    """Whether a call is lacking. With `times`, each of the calls needs the check's arguments."""
    name, times = tool_name(check), condition(check, "times")
    calls = [call for call in subject.calls if call.made.name == name]
    if not calls:
        return None if times == 0 else _not_called(name, subject)
    if len(calls) < (times or 1):
        return _wrong_count(check, calls)
    choose = max if times else min
    turn, made = choose(calls, key=lambda call: len(differing_arguments(check, call.made)))
    if differing := differing_arguments(check, made):
        return (
            f"{name} was called in turn {turn} with another value of {', '.join(differing)}; "
            f"wanted {_quoted_arguments(check, subject)}"
        )
    return None


def forbidden_calls(check: Check, subject: Subject) -> list[Call]:
    return [
        call
        for call in subject.calls_to(tool_name(check))
        if UNREADABLE in call.made.arguments or not differing_arguments(check, call.made, folded)
    ]


def was_called(check: Check, subject: Subject, call: Call) -> str:
    how = f" with {_quoted_arguments(check, subject)}" if tool_arguments(check) else ""
    return f"{tool_name(check)} was called in turn {call.turn}; wanted no call{how}"


def out_of_order(check: Check, subject: Subject) -> str | None:
    """Other tools may come between, and a tool that has had its place may be called again."""
    done: list[str] = []
    waiting: list[str] = list(check.value)
    wanted = f"wanted {', then '.join(waiting)}"
    for turn, made in subject.calls:
        name = folded(made.name)
        if waiting[:1] == [made.name]:
            done.append(waiting.pop(0))
        elif name in map(folded, waiting) and name not in map(folded, [*done, waiting[0]]):
            return f"{made.name} was called in turn {turn}, before {waiting[0]}; {wanted}"
    if waiting and subject.is_whole:
        again = f" after {done[-1]}" if done else ""
        return f"{waiting[0]} was not called{again} by turn {len(subject.user_messages)}; {wanted}"
    return None


def _not_called(name: str, subject: Subject) -> str:
    others = ", ".join(dict.fromkeys(call.made.name for call in subject.calls))
    instead = f"it called {others}" if others else "no tool was"
    return f"{name} was not called by turn {len(subject.user_messages)}; {instead}"


def _wrong_count(check: Check, calls: Sequence[Call]) -> str:
    turns = dict.fromkeys(str(call.turn) for call in calls)
    return (
        f"{tool_name(check)} was called {counted(len(calls), 'time')}, in "
        f"{'turn' if len(turns) == 1 else 'turns'} {', '.join(turns)}; "
        f"wanted {counted(condition(check, 'times'), 'call')}"
    )


def _quoted_arguments(check: Check, subject: Subject) -> str:
    unquoted = "the arguments that the case gives"
    return subject.quoted(check, as_text(tool_arguments(check)), instead=unquoted).strip('"')
