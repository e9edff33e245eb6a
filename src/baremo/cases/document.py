"""A case as the plain data that files and `--json` hold."""

from typing import Any

from baremo.cases.checks import PLAIN
from baremo.domain.cases import Case, Critical, StrictCheck


def case_document(case: Case) -> dict[str, Any]:
    """The case as a case file writes it, without the fields that it leaves empty."""
    document = {
        "id": case.id,
        "input": input_document(case),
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
        "unsupported": list(case.unsupported),
        "check_matching": _matching(case),
    }
    return {name: value for name, value in document.items() if value or value == ""}


def input_document(case: Case) -> str | list[dict[str, str]]:
    if isinstance(case.input, str):
        return case.input
    return [{"role": message.role, "content": message.content} for message in case.input]


def _matching(case: Case) -> list[str]:
    """One word for each check, unless all are plain."""
    words = [c.matching.value if isinstance(c, StrictCheck) else PLAIN for c in case.checks]
    return [] if set(words) == {PLAIN} else words


def _one_or_list(texts: tuple[str, ...]) -> str | list[str]:
    return texts[0] if len(texts) == 1 else list(texts)
