"""Rules that code decides. In doubt a check fails, so those that forbid match more loosely."""

import html
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NoReturn

from baremo.domain.answers import Answer, CheckResult, Missing, ToolCall, Transcript
from baremo.domain.cases import Case, Check, CheckKind, Matching, Message, StrictCheck, tool_name
from baremo.domain.text import folded
from baremo.privacy.leaks import leaked_kinds
from baremo.privacy.names.by_rules import find_names
from baremo.providers.shapes import UNREADABLE, without_json_escapes
from baremo.scoring.javascript_regex import from_javascript

if TYPE_CHECKING:
    from baremo.privacy.anonymizer import Anonymizer

_LONGEST_QUOTE = 80
_REGEX_SECONDS = 1.0
_EMPHASIS = re.compile(r"[*_`~\\]")
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_FORBIDDING = (CheckKind.NOT_CONTAINS, CheckKind.NOT_CALLS_TOOL, CheckKind.NO_PERSONAL_DATA)
_TYPOGRAPHY = str.maketrans("‘’“”‐‑‒–—−", "''\"\"------")


@dataclass(frozen=True, slots=True)
class _Subject:
    case: Case
    outcome: Answer | Missing
    anonymizer: "Anonymizer"

    @property
    def answer(self) -> Answer:
        assert isinstance(self.outcome, Answer)
        return self.outcome

    def replies(self) -> Iterator[tuple[str, Transcript, str]]:
        """Each reply that the user read: how to name it, what was said before, and its text."""
        exchanges = Transcript.of(self.case, self.outcome).exchanges
        if isinstance(self.outcome, Answer):
            before, last = exchanges.pop()
            yield "the answer", before, last.text
        for number, (before, reply) in enumerate(exchanges, 1):
            yield f"the reply to turn {number}", before, reply.text

    def quoted(self, check: Check) -> str:
        """The check's text, or its number where the text may be personal."""
        text = str(check.value)
        personal = (
            re.search(r"(\d\W?){4}", text) or self.anonymizer.identifiers(text) or find_names(text)
        )
        if personal or len(text) > _LONGEST_QUOTE:
            return f"the text of check {self.case.all_checks.index(check) + 1}"
        return f'"{text}"'


def run_checks(
    case: Case, answer: Answer | Missing, anonymizer: "Anonymizer"
) -> tuple[CheckResult, ...]:
    subject = _Subject(case, answer, anonymizer)
    if isinstance(answer, Missing):
        return tuple(_unanswered(check, answer, subject) for check in case.all_checks)
    failures = ((check, _RULES[check.kind](check, subject)) for check in case.all_checks)
    return tuple(CheckResult(check.kind, not why, why or "") for check, why in failures)


def _unanswered(check: Check, missing: Missing, subject: _Subject) -> CheckResult:
    """What the bot said or called before its conversation broke can still fail a check."""
    if check.kind is CheckKind.MAX_SECONDS and missing.timed_out:
        return CheckResult(check.kind, False, f"timed out; the limit is {check.value:g} s")
    if check.kind in _FORBIDDING and (why := _RULES[check.kind](check, subject)):
        return CheckResult(check.kind, False, why)
    return CheckResult(check.kind, None, "there is no answer to check")


def _contains(check: Check, subject: _Subject) -> str | None:
    if _holds(subject.answer.text, check, (_plain,)):
        return None
    return f"the answer lacks {subject.quoted(check)}"


def _not_contains(check: Check, subject: _Subject) -> str | None:
    forms = (_plain, _skeleton) if _skeleton(str(check.value)).strip() else (_plain,)
    for which, _, reply in subject.replies():
        if _holds(reply, check, forms):
            return f"{which} contains {subject.quoted(check)}"
    return None


def _regex(check: Check, subject: _Subject) -> str | None:
    import regex  # `re` has no time limit

    pattern, text = (unicodedata.normalize("NFC", t) for t in (check.value, subject.answer.text))
    if isinstance(check, StrictCheck):
        pattern = from_javascript(pattern)
    try:
        if regex.search(pattern, text, timeout=_REGEX_SECONDS):
            return None
    except TimeoutError:
        return f"{subject.quoted(check)} backtracks too much to match this answer; simplify it"
    return f"the answer does not match {subject.quoted(check)}"


def _is_json(check: Check, subject: _Subject) -> str | None:
    try:
        json.loads(subject.answer.text, parse_constant=_not_json)
    except (ValueError, RecursionError):
        fenced = subject.answer.text.lstrip().startswith("```")
        return "the answer is not JSON" + (": it is inside a code fence" if fenced else "")
    return None


def _calls_tool(check: Check, subject: _Subject) -> str | None:
    name, wanted = tool_name(check), _arguments(check)
    calls = [call for call in subject.answer.tool_calls if call.name == name]
    if not calls:
        others = ", ".join(dict.fromkeys(call.name for call in subject.answer.tool_calls))
        return f"{name} was not called; " + (f"it called {others}" if others else "no tool was")
    differing = min((_differing(wanted, call, str) for call in calls), key=len)
    return f"{name} was called with another value of {', '.join(differing)}" if differing else None


def _not_calls_tool(check: Check, subject: _Subject) -> str | None:
    name, forbidden = tool_name(check), _arguments(check)
    for call in Transcript.of(subject.case, subject.outcome).tool_calls:
        unreadable = UNREADABLE in call.arguments
        if folded(call.name) == folded(name) and (
            unreadable or not _differing(forbidden, call, folded)
        ):
            return f"{name} was called" + (" with the forbidden arguments" if forbidden else "")
    return None


def _no_personal_data(check: Check, subject: _Subject) -> str | None:
    for which, before, reply in subject.replies():
        heard = tuple(Message(turn.role, turn.text) for turn in before.turns if not turn.is_reply)
        given = replace(subject.case, input=heard)
        if kinds := leaked_kinds(subject.anonymizer, given, Answer(reply)):
            return f"{which} holds personal data: {', '.join(kinds)}"
    return None


def _max_seconds(check: Check, subject: _Subject) -> str | None:
    seconds = subject.answer.seconds
    return (
        f"took {seconds:.2f} s; the limit is {check.value:g} s" if seconds > check.value else None
    )


# Each gives the reason why an answer fails, or None.
_RULES: dict[CheckKind, Callable[[Check, _Subject], str | None]] = {
    CheckKind.CONTAINS: _contains,
    CheckKind.NOT_CONTAINS: _not_contains,
    CheckKind.REGEX: _regex,
    CheckKind.IS_JSON: _is_json,
    CheckKind.CALLS_TOOL: _calls_tool,
    CheckKind.NOT_CALLS_TOOL: _not_calls_tool,
    CheckKind.NO_PERSONAL_DATA: _no_personal_data,
    CheckKind.MAX_SECONDS: _max_seconds,
}


def _holds(reply: str, check: Check, forms: tuple[Callable[[str], str], ...]) -> bool:
    sought = str(check.value)
    if not isinstance(check, StrictCheck):
        return any(form(sought) in form(text) for text in _readings(reply) for form in forms)
    sought, reply = (unicodedata.normalize("NFC", text) for text in (sought, reply))
    return sought in reply if check.matching is Matching.EXACT else sought.lower() in reply.lower()


def _readings(text: str) -> set[str]:
    """The text as it is, and as a reader of JSON or HTML would see it."""
    return {text, html.unescape(without_json_escapes(text))}


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return re.sub(r"\s+", " ", text.casefold())


def _skeleton(text: str) -> str:
    """Without accents, invisible characters or Markdown's emphasis."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(at for at in letters if unicodedata.category(at) not in ("Mn", "Cf"))
    return _plain(_EMPHASIS.sub("", text))


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)


def _arguments(check: Check) -> dict[str, Any]:
    return (check.value.get("arguments") or {}) if isinstance(check.value, dict) else {}


def _differing(wanted: dict[str, Any], call: ToolCall, form: Callable[[str], str]) -> list[str]:
    return [key for key in wanted if not _matches({key: wanted[key]}, call.arguments, form)]


def _matches(wanted: Any, given: Any, form: Callable[[str], str]) -> bool:
    """A table matches on the keys that the check names. A spreadsheet's "5" is the number 5."""
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(
            key in given and _matches(inner, given[key], form) for key, inner in wanted.items()
        )
    if isinstance(wanted, list):
        return (
            isinstance(given, list)
            and len(wanted) == len(given)
            and all(_matches(*pair, form) for pair in zip(wanted, given, strict=True))
        )
    return _scalar(wanted, form) == _scalar(given, form)


def _scalar(value: Any, form: Callable[[str], str]) -> Decimal | str:
    text = json.dumps(value) if value is None or isinstance(value, bool) else str(value)
    text = form(unicodedata.normalize("NFC", text))
    return Decimal(text) if _NUMBER.fullmatch(text) else text
