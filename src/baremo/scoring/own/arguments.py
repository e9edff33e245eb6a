"""What the user's functions are given, and the cases on which they could not do their work."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any

from baremo.config.environment import REFERENCE
from baremo.domain.answers import Answer, Transcript
from baremo.domain.cases import Case
from baremo.domain.progress import notice
from baremo.formats.values import as_flag
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.scoring.own.functions import OwnCode, OwnFunction

_MASKED = re.compile(rf"{PLACEHOLDER.pattern}|{REFERENCE.pattern}|\[(SECRET|LITERAL_[A-Z_]+)\]")


def arguments_for(function: OwnFunction, case: Case, answer: Answer, value: Any) -> dict[str, Any]:
    """Those that it takes. Tool calls that were not seen are left out, and never an empty list."""
    turns = Transcript.of(case, answer).turns
    known = {
        "answer": answer.text,
        "input": case.input if isinstance(case.input, str) else list(map(asdict, case.input)),
        "expected": case.expected,
        "vars": case.vars,
        "context": case.context or answer.context,
        "turns": [{"role": turn.role, "text": turn.text} for turn in turns],
    }
    if value is not None or "value" in function.needs:
        known["value"] = value
    if case.reads_tool_calls or answer.tool_calls:
        calls = ((at, call) for at, turn in enumerate(turns) for call in turn.tool_calls)
        known["tool_calls"] = [asdict(call) | {"turn": at} for at, call in calls]
    return {name: known[name] for name in function.takes if name in known}


def are_masked(arguments: dict[str, Any]) -> bool:
    return bool(_MASKED.search(str(arguments)))


def noting_tool_calls(code: OwnCode, case: Case) -> Case:
    """The case, marked if a function reads its tool calls, so that the target must show them."""
    reads = any("tool_calls" in function.takes for function in _functions_of(code, case))
    return replace(case, reads_tool_calls=True) if reads else case


def refusal(code: OwnCode, case: Case) -> str | None:
    """Why a function would ignore what the case asks of it, or pass for lack of evidence."""
    for check in case.checks:
        function = code.functions.get(check.kind)
        is_only_on = check.value is None or as_flag(check.value)
        if function and "value" not in function.takes and not is_only_on:
            return f"{function.title} is given a value, and its function takes no `value`"
    for function in _functions_of(code, case):
        if "tool_calls" in function.needs and not case.reads_tool_calls:
            return f"{function.title} takes `tool_calls`, and this target's cannot be seen"
    return None


def report_empty_context(code: OwnCode, cases: Iterable[Case]) -> None:
    """For a target that gives no context: a function that looks for a bad passage finds none."""
    lacking = (case for case in cases if not case.context)
    titles = {
        f.title for case in lacking for f in _functions_of(code, case) if "context" in f.needs
    }
    for title in sorted(titles):
        notice(
            f"The `context` of {title} is empty in some cases. Set `context` under [target], or "
            "give those cases one."
        )


def _functions_of(code: OwnCode, case: Case) -> Iterator[OwnFunction]:
    names = (*(check.kind for check in case.checks), *code.project.config.own_metrics)
    return (code.functions[name] for name in names if name in code.functions)
