"""Converts between a Case and the plain data that files, sheets and `--json` hold."""

import re
from typing import Any

from baremo.cases.checks import PLAIN, checks_of
from baremo.cases.conversation import input_of
from baremo.cases.fields import critical_of, mapping_of, source_of, value_error
from baremo.cases.simulated_user import user_document, user_of
from baremo.cases.source_ids import ids_in
from baremo.domain.cases import Case, Critical, Source, StrictCheck
from baremo.domain.text import printable
from baremo.formats.literals import as_texts, texts_of
from baremo.formats.rows import Row
from baremo.formats.values import as_flag, as_number, as_text

_LONGEST_ID = 200
_MOST_REPEATS = 1_000
_DEEPEVAL_FIELDS = ("expected_output", "actual_output", "expected_tools")


def parse_case(row: Row) -> Case:
    """The case in a row whose cells are named as in `fields`. Its id is empty if none is given."""
    if "input" not in row.cells:
        raise row.error("the case has no input.", "Fill in its question, or delete it.")
    given = {name: value for name, value in row.cells.items() if value != ""}
    asked, reply = input_of(row)
    answer = _either(row, "answer", "actual_output")
    return Case(
        id=_id(row, given.get("id", "")),
        input=asked,
        expected=as_texts(_either(row, "expected", "expected_output")),
        criteria=_criteria(given.get("criteria")),
        context=_context(given),
        source=source_of(row, given["source"]) if "source" in given else Source.REAL,
        critical=critical_of(row, given["critical"]) if "critical" in given else None,
        checks=checks_of(row),
        vars=mapping_of(row, "vars"),
        tags=_words(given.get("tags")),
        synthetic=_flag(row, "synthetic", given.get("synthetic", False)),
        answer=reply if answer is None else as_text(answer),
        repeats=_repeats(row, given["repeats"]) if "repeats" in given else None,
        ticket=_optional(given.get("ticket")),
        bad_answer=_optional(given.get("bad_answer")),
        tool_results=mapping_of(row, "tool_results"),
        unsupported=_words(given.get("unsupported")),
        simulated_user=user_of(row),
        expected_sources=ids_in(row, "expected_sources") or (),
        retrieved_sources=ids_in(row, "retrieved_sources"),
    )


def _either(row: Row, name: str, other: str) -> Any:
    """The value of a field that has two names, ours and another tool's."""
    values = [row.cells[key] for key in (name, other) if key in row.cells]
    if len(values) == 2 and values[0] != values[1]:
        raise row.error(
            f"it has both '{row.header(name)}' and '{row.header(other)}'.", "Keep one of them."
        )
    return values[0] if values else None


def _optional(value: Any) -> str | None:
    return None if value is None else as_text(value)


def _id(row: Row, value: Any) -> str:
    text = as_text(value).strip()
    is_plain = text == printable(text) and "\n" not in text and len(text) <= _LONGEST_ID
    if isinstance(value, list | dict) or not is_plain:
        raise row.error(
            f"the id is not one line of at most {_LONGEST_ID} characters.",
            "Shorten it, or leave it out to have one derived.",
        )
    return text


def _criteria(value: Any) -> str | None:
    if isinstance(value, dict):
        value = [f"{name}: {as_text(text)}" for name, text in value.items()]
    return "\n".join(texts_of(value)) or None


def _context(given: dict[str, Any]) -> tuple[str, ...]:
    """The passages. DeepEval's CSV export joins them with `|`."""
    names = ("context", "retrieval_context", "reference_contexts")
    value = next((given[name] for name in names if texts_of(given.get(name))), None)
    passages = texts_of(value)
    if passages == (value,) and any(name in given for name in _DEEPEVAL_FIELDS):
        return tuple(filter(None, passages[0].split("|")))
    return passages


def _words(value: Any) -> tuple[str, ...]:
    """The distinct items of a list, or of one text with separators."""
    texts = texts_of(value)
    words = re.split("[,;|\n]", value) if texts == (value,) else texts
    return tuple(dict.fromkeys(word.strip() for word in words if word.strip()))


def _repeats(row: Row, value: Any) -> int:
    number = as_number(value)
    if number is None or not number.is_integer() or not 1 <= number <= _MOST_REPEATS:
        raise value_error(
            row,
            "repeats",
            f"is not a whole number from 1 to {_MOST_REPEATS:,}",
            "Mend it, or leave it out to use the config's.",
        )
    return int(number)


def case_document(case: Case) -> dict[str, Any]:
    """The case as a case file writes it, without the fields that it leaves empty."""
    document = {
        "id": case.id,
        "input": input_document(case),
        "simulated_user": case.simulated_user and user_document(case.simulated_user),
        "expected": _one_or_list(case.expected),
        "criteria": case.criteria,
        "context": _one_or_list(case.context),
        "source": case.source.value,
        "critical": case.critical and (case.critical is Critical.UNSTATED or case.critical.value),
        "checks": [{str(check.kind): check.value} for check in case.checks],
        "vars": case.vars,
        "tags": list(case.tags),
        "synthetic": case.synthetic,
        "answer": case.answer,
        "repeats": case.repeats,
        "ticket": case.ticket,
        "bad_answer": case.bad_answer,
        "tool_results": case.tool_results,
        "expected_sources": list(case.expected_sources),
        "unsupported": list(case.unsupported),
        "check_matching": _matching(case),
    }
    document = {name: value for name, value in document.items() if value or value == ""}
    if case.retrieved_sources is not None:
        document["retrieved_sources"] = list(case.retrieved_sources)
    return document


def case_cells(case: Case) -> dict[str, Any]:
    """The case as a sheet's row. A text that would not read back the same goes in a JSON list."""
    cells = case_document(case)
    if isinstance(case.input, str) and not case.input.strip():
        cells["input"] = [{"role": "user", "content": case.input}]
    for name in ("expected", "criteria", "context"):
        if isinstance(cells.get(name), str) and texts_of(cells[name]) != (cells[name],):
            cells[name] = [cells[name]]
    if case.tags and not any(re.search(r"[,;|\n\[]", tag) for tag in case.tags):
        cells["tags"] = ", ".join(case.tags)
    return cells


def input_document(case: Case) -> str | list[dict[str, str]]:
    if isinstance(case.input, str):
        return case.input
    return [{"role": message.role, "content": message.content} for message in case.input]


def _matching(case: Case) -> list[str]:
    """How each check compares texts; empty if all do it in the default way."""
    words = [c.matching.value if isinstance(c, StrictCheck) else PLAIN for c in case.checks]
    return [] if set(words) == {PLAIN} else words


def _one_or_list(texts: tuple[str, ...]) -> str | list[str]:
    return texts[0] if len(texts) == 1 else list(texts)


def _flag(row: Row, name: str, value: Any) -> bool:
    if (flag := as_flag(value)) is None:
        raise value_error(row, name, "is neither yes nor no", "Write true (sí) or false (no).")
    return flag
