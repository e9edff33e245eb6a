"""Converts promptfoo's assertions to checks, references and criteria, or names them unsupported."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from baremo.cases.fields import is_remark
from baremo.cases.promptfoo.columns import takes_list
from baremo.cases.promptfoo.tests import is_set
from baremo.checks.schema_values import SCHEMA
from baremo.checks.values import regex_problem, structured
from baremo.domain.cases import Check, CheckKind, Matching, StrictCheck
from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.formats.values import as_number, as_text

_REFERENCES = ("similar", "factuality", "model-graded-factuality")
_RUBRICS = ("llm-rubric", "g-eval", "model-graded-closedqa")
GRADED = (*_REFERENCES, *_RUBRICS)
# A `provider` is the model that grades, which [judge] names.
_KEYS = ("type", "value", "metric", "weight", "provider")
_PROMPTFOOS_DRAFT = "http://json-schema.org/draft-07/schema#"

# The regex that an answer must match, from the assertion's texts.
_PATTERNS: dict[str, Callable[[list[str]], str]] = {
    "equals": lambda texts: rf"\A\s*{_literal(texts[0].strip())}\s*\Z",
    "starts-with": lambda texts: rf"\A{_literal(texts[0])}",
    "regex": lambda texts: texts[0],
    "contains-any": lambda texts: "|".join(map(_literal, texts)),
    "icontains-any": lambda texts: f"(?i:{'|'.join(map(_literal, texts))})",
}
# The syntax that JavaScript, with no flags, shares with Python.
_ESCAPE = r"\\(?:[dDwWsSbBfnrtv0-9]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[^a-zA-Z0-9])"
_SHARED_SYNTAX = re.compile(
    rf"""(?:
        {_ESCAPE}
      | \[\^?+(?:{_ESCAPE}|\[(?!:)|[^\\\[\]])++\]
      | \((?:\?(?:[:=!]|<[=!])|(?!\?))
      | (?:[*+?]|\{{\d+(?:,\d*)?\}})\??+(?!\+)
      | \{{(?![\d,]+\}}|[deis][<}}])
      | [^\\\[({{*+?]
    )*+""",
    re.VERBOSE,
)


@dataclass
class ConvertedAssertions:
    """Collects what one test's assertions become.

    `judged` says that a judge reads references and criteria. `own_reference`, from a column of its
    own, is then the only reference that the judge is given.
    """

    judged: bool
    own_reference: tuple[str, ...]
    expected: list[str] = field(default_factory=list)
    criteria: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)
    _first_reference: set[str] = field(default_factory=set)

    def add(self, kind: str, assertion: dict[str, Any], *, is_first: bool) -> None:
        value = assertion.get("value")
        values = value if isinstance(value, list) else [value]
        texts = [as_text(item) for item in values if item not in (None, "")]
        if kind in (*_REFERENCES, "equals") or (is_first and kind in ("contains", "icontains")):
            self.expected += texts
            if kind != "equals" and (kind in GRADED or not self.own_reference):
                self._first_reference = self._first_reference or set(texts)
        if kind in _RUBRICS:
            self.criteria += texts
        checks = _checks(kind, texts, assertion)
        self.checks += checks
        if checks or self._is_left_to_the_judge(kind, texts):
            self.unsupported += [f"{kind}.{key}" for key in _unread_keys(kind, assertion)]
        else:
            self.unsupported.append(kind)

    def _is_left_to_the_judge(self, kind: str, texts: list[str]) -> bool:
        if not (kind in GRADED and texts and self.judged):
            return False
        if kind in _RUBRICS:
            return True
        # The judge takes any one reference as enough, so a second could not be required too.
        is_given = not self.own_reference or set(texts) <= set(self.own_reference)
        return is_given and set(texts) == self._first_reference


def _unread_keys(kind: str, assertion: dict[str, Any]) -> list[str]:
    """promptfoo gives a text check's `threshold` no meaning, and texts are compared in NFC."""
    read = [*_KEYS, *(() if kind in GRADED else ("threshold",))]
    if assertion.get("normalizeUnicode") in (True, "NFC"):
        read.append("normalizeUnicode")
    return [k for k, v in assertion.items() if k not in read and not is_remark(k) and is_set(v)]


def _checks(kind: str, texts: list[str], assertion: dict[str, Any]) -> list[Check]:
    value = assertion.get("value")
    if kind == "is-json" and not texts:
        return [Check(CheckKind.IS_JSON)]
    if kind in ("is-json", "contains-json") and texts:
        return _schema_checks(kind, value)
    if kind == "latency":
        milliseconds = as_number(assertion.get("threshold") or value) or 0
        return [Check(CheckKind.MAX_SECONDS, milliseconds / 1000)] if milliseconds > 0 else []
    items = value if isinstance(value, list) and takes_list(kind) else [value]
    if items and all(isinstance(item, str | int | float) and item != "" for item in items):
        return _text_checks(kind, texts)
    return []


def _schema_checks(kind: str, value: Any) -> list[Check]:
    try:
        written = structured(kind, value)
        if isinstance(written, dict):
            written = {"$schema": _PROMPTFOOS_DRAFT} | written
        schema = SCHEMA.read(kind, written)
    except InputError as error:
        notice(f"An assertion of type {kind} is unsupported: {error.cause} {error.remedy}")
        return []
    if kind == "contains-json":
        return [StrictCheck("json_schema", schema, Matching.WITHIN)]
    return [Check("json_schema", schema)]


def _text_checks(kind: str, texts: list[str]) -> list[Check]:
    positive = kind.removeprefix("not-")
    if re.fullmatch("i?contains(-all)?|not-i?contains(-any)?", kind):
        which = CheckKind.CONTAINS if positive == kind else CheckKind.NOT_CONTAINS
        matching = Matching.IGNORE_CASE if positive.startswith("i") else Matching.EXACT
        are_visible = all(text.strip() for text in texts)
        return [StrictCheck(which, text, matching) for text in texts if are_visible]
    if positive not in _PATTERNS or (
        positive == "regex" and not _SHARED_SYNTAX.fullmatch(texts[0])
    ):
        return []
    pattern = _PATTERNS[positive](texts)
    if positive != kind:
        pattern = rf"\A(?![\s\S]*(?:{pattern}))"
    if regex_problem(pattern) or not pattern.strip():
        return []
    if positive == "regex":
        return [StrictCheck(CheckKind.REGEX, pattern, Matching.JAVASCRIPT)]
    return [Check(CheckKind.REGEX, pattern)]


def _literal(text: str) -> str:
    """Unlike re.escape, it leaves spaces and hyphens, so the anonymizer still sees a name."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
