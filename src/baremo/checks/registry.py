"""Every check: its spellings, its value, what it looks at and its rule.

To add one, write its rule here under `@check_rule`. Case files, masking, targets and reports all
learn of it from this table. In doubt a check fails, so those that forbid match more loosely.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from baremo.checks import tools
from baremo.checks.javascript_regex import from_javascript
from baremo.checks.json_answers import misfit, not_json
from baremo.checks.matching import has_text
from baremo.checks.patterns import finds
from baremo.checks.schema_values import SCHEMA
from baremo.checks.subject import Subject
from baremo.checks.tool_values import (
    FORBIDDEN_CALL,
    TOOLS_IN_ORDER,
    WANTED_CALL,
    condition,
    passes_with_no_call,
)
from baremo.checks.values import FLAG, PATTERN, POSITIVE_NUMBER, TEXT, ValueType
from baremo.domain.answers import Missing
from baremo.domain.cases import Case, Check, Matching, Message, StrictCheck, tool_name

# A rule gives the reason why the answer fails, or None if it passes.
Rule = Callable[[Check, Subject], str | None]
_REGEX_SECONDS = 1.0
_SCHEMA_SECONDS = 3.0
_TEXT_MATCHINGS = (Matching.EXACT, Matching.IGNORE_CASE)


class Evidence(Enum):
    """What a check looks at. A target that cannot show it refuses the case."""

    TEXT = auto()
    TOOL_CALLS = auto()
    DURATION = auto()
    # What the bot was given. That is not the bot's doing, so such a check is missing, never failed.
    PASSAGES = auto()


@dataclass(frozen=True, slots=True)
class CheckType:
    rule: Rule
    value: ValueType
    spellings: tuple[str, ...] = ()
    evidence: Evidence = Evidence.TEXT
    # It forbids something, and so can fail on a conversation that broke halfway.
    forbids: bool = False
    # The other ways to compare, which an imported promptfoo assertion may ask for.
    matchings: tuple[Matching, ...] = ()


CHECK_TYPES: dict[str, CheckType] = {}
_UNKNOWN = CheckType(lambda check, subject: "this release does not know the check", TEXT)


def check_rule(
    name: str,
    value: ValueType,
    *spellings: str,
    evidence: Evidence = Evidence.TEXT,
    forbids: bool = False,
    matchings: tuple[Matching, ...] = (),
) -> Callable[[Rule], Rule]:
    """Register the decorated function as the rule of the check `name`."""

    def register(rule: Rule) -> Rule:
        CHECK_TYPES[name] = CheckType(rule, value, spellings, evidence, forbids, matchings)
        return rule

    return register


def type_of(kind: str) -> CheckType:
    """The definition of a kind of check. One that is not known is masked as text, and fails."""
    return CHECK_TYPES.get(kind, _UNKNOWN)


def checks_on(evidence: Evidence, case: Case) -> list[Check]:
    return [check for check in case.checks if type_of(check.kind).evidence is evidence]


def forbids_a_tool(case: Case) -> bool:
    """Whether a call that went unseen could let the case pass."""
    checks = checks_on(Evidence.TOOL_CALLS, case)
    return case.reads_tool_calls or any(map(passes_with_no_call, checks))


@check_rule(
    "contains",
    TEXT,
    "contiene",
    "debe contener",
    "deve conter",
    "must contain",
    matchings=_TEXT_MATCHINGS,
)
def _contains(check: Check, subject: Subject) -> str | None:
    if has_text(subject.answer.text, check):
        return None
    return f"the answer lacks {subject.quoted(check)}"


@check_rule(
    "not_contains",
    TEXT,
    *("no contiene", "no debe contener", "não contém", "não deve conter", "must not contain"),
    forbids=True,
    matchings=_TEXT_MATCHINGS,
)
def _not_contains(check: Check, subject: Subject) -> str | None:
    for which, _, reply in subject.replies():
        if has_text(reply, check, loosely=True):
            return f"{which} contains {subject.quoted(check)}"
    return None


@check_rule("regex", PATTERN, "expresión regular", matchings=(Matching.JAVASCRIPT,))
def _regex(check: Check, subject: Subject) -> str | None:
    pattern = from_javascript(check.value) if isinstance(check, StrictCheck) else check.value
    try:
        if finds(pattern, subject.answer.text, _REGEX_SECONDS):
            return None
    except TimeoutError:
        return f"{subject.quoted(check)} backtracks too much to match this answer; simplify it"
    return f"the answer does not match {subject.quoted(check)}"


@check_rule("is_json", FLAG, "es json")
def _is_json(check: Check, subject: Subject) -> str | None:
    return not_json(subject.answer.text)


@check_rule("json_schema", SCHEMA, "esquema json", matchings=(Matching.WITHIN,))
def _json_schema(check: Check, subject: Subject) -> str | None:
    return misfit(check, subject, _SCHEMA_SECONDS)


@check_rule(
    "calls_tool",
    WANTED_CALL,
    *("llama herramienta", "llama a herramienta"),
    evidence=Evidence.TOOL_CALLS,
    forbids=True,
)
def _calls_tool(check: Check, subject: Subject) -> str | None:
    calls = subject.calls_to(tool_name(check))
    return (
        tools.too_early(check, subject, calls, "after", _REGEX_SECONDS)
        or tools.too_often(check, calls)
        or (tools.not_as_wanted(check, subject) if subject.is_whole else None)
    )


@check_rule(
    "not_calls_tool",
    FORBIDDEN_CALL,
    *("no llama herramienta", "no llama a herramienta"),
    evidence=Evidence.TOOL_CALLS,
    forbids=True,
)
def _not_calls_tool(check: Check, subject: Subject) -> str | None:
    calls = tools.forbidden_calls(check, subject)
    if condition(check, "before"):
        return tools.too_early(check, subject, calls, "before", _REGEX_SECONDS)
    return tools.was_called(check, subject, calls[0]) if calls else None


@check_rule(
    "tool_order",
    TOOLS_IN_ORDER,
    "orden de herramientas",
    evidence=Evidence.TOOL_CALLS,
    forbids=True,
)
def _tool_order(check: Check, subject: Subject) -> str | None:
    return tools.out_of_order(check, subject)


@check_rule("passage_arrives", TEXT, evidence=Evidence.PASSAGES)
def _passage_arrives(check: Check, subject: Subject) -> str | None:
    if not subject.answer.text.strip():
        return "the bot only called tools, and wrote no reply; give each one a result"
    seen = [*subject.transcript.context, *(call.made.result or "" for call in subject.calls)]
    if any(has_text(text, check) for text in (*seen, *(said for *_, said in subject.replies()))):
        return None
    return (
        f"nothing shows that the bot was given {subject.quoted(check)}: it is in no context, "
        "tool's result or reply. See that the tool is called, or that the variable is used and "
        "comes back in `context`"
    )


@check_rule("no_personal_data", FLAG, "sin datos personales", forbids=True)
def _no_personal_data(check: Check, subject: Subject) -> str | None:
    for which, before, reply in subject.replies():
        heard = tuple(Message(turn.role, turn.text) for turn in before.turns if not turn.is_reply)
        if kinds := subject.personal_data.leaked_in(replace(subject.case, input=heard), reply):
            return f"{which} holds personal data: {', '.join(kinds)}"
    return None


@check_rule(
    "max_seconds",
    POSITIVE_NUMBER,
    *("máx segundos", "segundos máximos"),
    evidence=Evidence.DURATION,
    forbids=True,
)
def _max_seconds(check: Check, subject: Subject) -> str | None:
    outcome, limit = subject.outcome, f"the limit is {check.value:g} s"
    if isinstance(outcome, Missing):
        return f"timed out; {limit}" if outcome.timed_out else None
    return f"took {outcome.seconds:.2f} s; {limit}" if outcome.seconds > check.value else None
