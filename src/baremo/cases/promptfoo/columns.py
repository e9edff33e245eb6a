"""Reads the columns of a promptfoo sheet whose names start with two underscores."""

import re
from typing import Any

from baremo.cases.promptfoo.tests import PromptfooTest
from baremo.cases.variables import lift_critical
from baremo.domain.errors import InputError
from baremo.formats.rows import Row, plain_name
from baremo.formats.values import as_text

# A cell such as `Note: open at 9` is a plain expected text, so a type must be one of these.
_TYPES = """
    agent-rubric answer-relevance bleu classifier contains contains-all contains-any contains-html
    contains-json contains-sql contains-xml context-faithfulness context-recall context-relevance
    conversation-relevance cost equals factuality finish-reason g-eval gleu guardrails icontains
    icontains-all icontains-any is-html is-json is-refusal is-sql is-valid-function-call
    is-valid-openai-function-call is-valid-openai-tools-call is-xml javascript latency levenshtein
    llm-rubric meteor model-graded-closedqa model-graded-factuality moderation perplexity
    perplexity-score pi python regex rouge-l rouge-n rouge-s ruby search-rubric similar:cosine
    similar:dot similar:euclidean similar skill-used starts-with tool-call-f1 trace-error-spans
    trace-span-count trace-span-duration trajectory:goal-success trajectory:step-count
    trajectory:tool-args-match trajectory:tool-sequence trajectory:tool-used webhook word-count
"""
_SHORT_FORMS = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}
_IN_A_CELL = re.compile(
    rf"((?:not-)?(?:{'|'.join(_TYPES.split())})|(?:{'|'.join(_SHORT_FORMS)})(?=:))"
    r"(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?",
    re.DOTALL,
)
_LISTED = re.compile(
    r'[\s,]*+(?:"((?:[^"\\]++|\\.|"")*+)"\s*+(?:,|\Z)|([^",][^,]*+)|\Z)', re.DOTALL
)
_THRESHOLD_OF = re.compile(r"__config:__expected([1-9]\d{0,3})?:threshold")


def take_columns(test: PromptfooTest) -> None:
    """Turns those columns into the test's assertions and settings."""
    row = test.row
    columns = {name: row.cells.pop(name) for name in list(row.cells) if name.startswith("__")}
    assertions = {
        name: _assertion(row, as_text(columns.pop(name)).strip())
        for name in list(columns)
        if name.lower().startswith("__expected")
    }
    row.cells["assert"] += [assertions[name] for name in sorted(assertions)]
    for name, value in columns.items():
        if match := _THRESHOLD_OF.fullmatch(name):
            for assertion in list(assertions.values())[int(match[1] or 1) - 1 :][:1]:
                assertion["threshold"] = value
        else:
            _take(test, name, value)


def _take(test: PromptfooTest, name: str, value: Any) -> None:
    plain = plain_name(name).removeprefix("__")
    if plain in ("prefix", "suffix"):
        test.settings["options"] = test.options | {plain: value}
    elif plain == "threshold":
        test.settings[plain] = value
    elif plain == "provideroutput":
        test.row.cells["answer"] = value
    elif plain.startswith("metadata"):
        key = name.partition(":")[2]
        lift_critical(test.row, "__metadata", {key: value} if key else value)
    elif plain not in ("description", "metric"):
        raise test.row.error(
            f"'{name[:40]}' is not one of promptfoo's columns.", "Did you mean '__expected'?"
        )


def _assertion(row: Row, cell: str) -> dict[str, Any]:
    """What an `__expected` column holds: `type:value`, `type(threshold):value`, or a text."""
    if cell.startswith("file://") and re.search(r"\.(py|[cm]?[jt]s|rb)(:[\w.]+)?$", cell):
        return {"type": "python" if ".py" in cell else "javascript"}
    if not (match := _IN_A_CELL.fullmatch(cell)):
        return {"type": "equals", "value": cell}
    kind = _SHORT_FORMS.get(match[1], match[1])
    value = match[3] and match[3].strip()
    if value and takes_list(kind):
        value = comma_separated(row.place, value)
    return {"type": kind, "value": value, "threshold": match[2]}


def takes_list(kind: str) -> bool:
    return re.fullmatch("(not-)?i?contains-(any|all)", kind) is not None


def comma_separated(place: str, text: str) -> list[str]:
    """Splits a list. An item in double quotes may hold commas, and doubled or escaped quotes."""
    items, at = [], 0
    while at < len(text):
        if not (match := _LISTED.match(text, at)):
            raise InputError(
                f"{place}: in a list of texts, a quote is not closed, or text follows it.",
                'Write it like "3,5 kg",box.',
            )
        if match[1] is not None:
            items.append(re.sub(r'\\(["\\])|"(")', r"\1\2", match[1]))
        elif match[2]:
            items.append(match[2].strip())
        at = match.end()
    return items
