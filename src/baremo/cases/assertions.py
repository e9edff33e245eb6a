"""promptfoo's assertions as checks, references and criteria. None is run, and none is dropped."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from baremo.cases.checks import regex_problem
from baremo.tables.values import as_number, as_text

_REFERENCES = ("equals", "similar", "factuality", "model-graded-factuality")
_RUBRICS = ("llm-rubric", "g-eval", "model-graded-closedqa")
_SHORT_FORMS = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}
# A cell such as `Note: open at 9` is a plain expected text, so a type must be one of promptfoo's.
_IN_A_CELL = re.compile(
    r"((?:not-)?(?:(?:i?contains|is|context|model-graded|rouge|trace|tool-call|trajectory|"
    r"perplexity|answer|search|conversation|select|max|finish|word|skill|llm|g)-[a-z0-9-]+|"
    r"equals|i?contains|regex|starts-with|similar|factuality|grade|fn|eval|javascript|python|ruby|"
    r"webhook|latency|cost|levenshtein|bleu|gleu|meteor|perplexity|classifier|moderation|"
    r"guardrails|pi))(?:\(([\d.]+)\))?(?::(.*))?",
    re.DOTALL,
)


# The regex that an answer must match, from the assertion's texts.
_PATTERNS: dict[str, Callable[[list[str]], str]] = {
    "equals": lambda texts: rf"\A\s*{_literal(texts[0].strip())}\s*\Z",
    "starts-with": lambda texts: rf"\A{_literal(texts[0])}",
    "regex": lambda texts: texts[0],
    "contains-any": lambda texts: "|".join(map(_literal, texts)),
    "icontains-any": lambda texts: f"(?i:{'|'.join(map(_literal, texts))})",
}


def assertion_in_cell(cell: str) -> dict[str, Any]:
    """What an `__expected` column holds: `type:value`, `type(threshold):value`, or a text."""
    if cell.startswith("file://") and re.search(r"\.(py|[cm]?js|ts|rb)(:\w+)?$", cell):
        return {"type": "python" if ".py" in cell else "javascript"}
    if not (match := _IN_A_CELL.fullmatch(cell)):
        return {"type": "equals", "value": cell}
    value = match[3] and match[3].strip()
    return {"type": _SHORT_FORMS.get(match[1], match[1]), "value": value, "threshold": match[2]}


@dataclass
class Converted:
    """`judged` says whether the config has a judge read references and criteria.

    A test's `own_reference`, in a column of its own, is the only one that the judge is given.
    """

    judged: bool
    own_reference: tuple[str, ...]
    expected: list[str] = field(default_factory=list)
    criteria: list[str] = field(default_factory=list)
    checks: list[dict[str, Any]] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)

    def add(self, kind: str, assertion: dict[str, Any], *, is_first: bool) -> None:
        value = assertion.get("value")
        texts = _texts(kind, value)
        if kind in _REFERENCES or (is_first and kind in ("contains", "icontains")):
            self.expected += texts
        if kind in _RUBRICS:
            self.criteria += texts
        if checks := _checks(kind, texts, assertion):
            self.checks += checks
        elif not self._is_left_to_the_judge(kind, texts):
            self.unsupported.append(kind)

    def _is_left_to_the_judge(self, kind: str, texts: list[str]) -> bool:
        if kind == "equals" or not (texts and self.judged):
            return False
        is_given = not self.own_reference or set(texts) <= set(self.own_reference)
        return kind in _RUBRICS or (kind in _REFERENCES and is_given)


def _texts(kind: str, value: Any) -> list[str]:
    if kind.endswith(("-any", "-all")) and isinstance(value, str):
        value = [part.strip() for part in value.split(",")]
    values = value if isinstance(value, list) else [value]
    return [as_text(item) for item in values if item not in (None, "")]


def _checks(kind: str, texts: list[str], assertion: dict[str, Any]) -> list[dict[str, Any]]:
    value = assertion.get("value")
    if kind == "is-json":
        return [] if texts else [{"is_json": True}]
    if kind == "latency":
        milliseconds = as_number(assertion.get("threshold") or value)
        return [{"max_seconds": milliseconds / 1000}] if milliseconds else []
    takes_list = kind.endswith(("-any", "-all"))
    if not texts or isinstance(value, dict) or (isinstance(value, list) and not takes_list):
        return []
    return _text_checks(kind, texts)


def _text_checks(kind: str, texts: list[str]) -> list[dict[str, Any]]:
    if re.fullmatch("i?contains(-all)?", kind):
        return [{"contains": text} for text in texts]
    if re.fullmatch("not-i?contains(-any)?", kind):
        return [{"not_contains": text} for text in texts]
    if (positive := kind.removeprefix("not-")) not in _PATTERNS:
        return []
    pattern = _PATTERNS[positive](texts)
    if positive != kind:
        pattern = rf"\A(?![\s\S]*(?:{pattern}))"
    return [] if regex_problem(pattern) else [{"regex": pattern}]


def _literal(text: str) -> str:
    """Unlike re.escape, it leaves spaces and hyphens, so the anonymizer still sees a name."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
