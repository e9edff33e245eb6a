"""Reads bug reports, in baremo's own fields or as Jira and GitHub export them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from baremo.cases.bugs.description import SECTIONS, quoted_question, sections_of
from baremo.cases.document import parse_case
from baremo.cases.fields import (
    ALIASES,
    CHECK_NAMES,
    critical_in_labels,
    misspelt,
    with_reference_lists,
)
from baremo.cases.masking import MaskedValue
from baremo.cases.variables import gather_variables, refuse_misspelt
from baremo.domain.cases import Case, Source
from baremo.domain.errors import InputError
from baremo.formats.literals import texts_of
from baremo.formats.read import SHEETS, document_rows, read_documents, read_rows
from baremo.formats.rows import Headers, Row, plain_name
from baremo.formats.text import read_text
from baremo.formats.values import as_text

_TRACKER_FIELDS = {
    "summary": ("title", "resumen", "título"),
    "description": ("body", "descripción"),
    "key": ("issue key", "clave", "clave de incidencia", "clave de la incidencia"),
    "number": (),
    "issue_type": ("work type", "tipo de incidencia", "tipo de actividad"),
}
# A tracker repeats its column of labels, which a known header may not do.
_ALIASES = {name: ALIASES[name] for name in ALIASES if name != "tags"} | _TRACKER_FIELDS
_HEADERS = Headers(_ALIASES)
_CUSTOM_FIELD = re.compile(r"(?:custom field|campo personalizado) \((.*)\)", re.IGNORECASE)
_NOT_BUGS = (
    *("story", "task", "epic", "subtask", "feature"),
    *("historia", "tarea", "epica", "subtarea"),
)
_FROM_A_TICKET = (
    *("input", "expected", "bad_answer", "criteria", "critical", "context", "checks"),
    *CHECK_NAMES,
)
_NOTES = (".txt", ".md")


@dataclass(frozen=True, slots=True)
class BugReport:
    """One reported bug. `guessed` says that its ticket did not mark the question.

    `case` is raw until a BugBatch masks it, and `masked` then lists what was hidden.
    """

    case: Case
    guessed: bool = False
    masked: tuple[MaskedValue, ...] = ()


def read_reports(path: Path, where: str) -> tuple[list[BugReport], int]:
    """The file's bugs, and how many of its items are something else, such as pull requests."""
    if path.suffix.lower() in _NOTES:
        sections = sections_of(read_text(path, where))
        if "input" not in sections:
            raise InputError(
                f"{where} does not say what was asked.",
                "Start a line with 'Question:' or 'Pregunta:', and others with 'Expected:' and "
                "'Actual:'.",
            )
        return [BugReport(bug_case(Row(where, sections)))], 0
    rows = [row for row in _rows(path, where) if row.cells]
    if not any(_is_ticket(row) for row in rows):
        return [BugReport(_from_own_fields(row)) for row in rows], 0
    bugs = [row for row in rows if _is_bug(row)]
    return [_from_ticket(row) for row in bugs], len(rows) - len(bugs)


def bug_case(row: Row) -> Case:
    """The case for a bug's row, in which `answer` is the bad answer and `id` the ticket."""
    cells = {name: value for name, value in row.cells.items() if name not in ("id", "source")}
    if "id" in row.cells:
        cells.setdefault("ticket", row.cells["id"])
    case = parse_case(Row(row.place, cells))
    if not case.question.strip():
        raise row.error("the bug's input is empty.", "Give what the user asked.")
    return replace(case, source=Source.BUG, answer=None, bad_answer=case.bad_answer or case.answer)


def _rows(path: Path, where: str) -> Iterator[Row]:
    if path.suffix.lower() in SHEETS:
        yield from map(with_reference_lists, read_rows(path, _ALIASES, where=where))
        return
    for place, document in read_documents(path, where):
        if isinstance(document, dict):
            lists = (document.get(name) for name in ("items", "issues", "bugs"))
            document = next((items for items in lists if isinstance(items, list)), document)
        if isinstance(document, list) and all(isinstance(page, list) for page in document):
            document = [issue for page in document for issue in page]
        yield from document_rows(place, document, _HEADERS)


def _is_ticket(row: Row) -> bool:
    has_key = "key" in row.cells or "number" in row.cells
    if "input" in row.cells:
        return has_key and "issue_type" in row.cells
    return "summary" in row.cells or (has_key and "description" in row.cells)


def _is_bug(row: Row) -> bool:
    kind = row.cells.get("issue_type", row.cells.get("type", ""))
    kind = kind.get("name", "") if isinstance(kind, dict) else kind
    return "pull_request" not in row.cells and plain_name(as_text(kind)) not in _NOT_BUGS


def _from_own_fields(row: Row) -> Case:
    for name in _TRACKER_FIELDS:
        value = row.cells.pop(name, None)
        if value and name in ("key", "number"):
            row.cells.setdefault("ticket", value)
    row.cells.pop("source", None)
    row.cells["tags"] = ", ".join(_take_labels(row))
    # A bug list's other columns are about who reported it, and no business of the case.
    for name in gather_variables(row, strict=False):
        del row.cells["vars"][name]
    return bug_case(row)


def _from_ticket(row: Row) -> BugReport:
    description = as_text(row.cells.get("description", ""))
    cells = sections_of(description)
    for name, value in row.cells.items():
        custom = _CUSTOM_FIELD.fullmatch(name)
        field = SECTIONS.get(plain_name(custom[1] if custom else name), name)
        if field in _FROM_A_TICKET and value and (custom or name in ALIASES):
            cells[field] = value
        elif "input" in row.cells and not custom and misspelt(name) == "critical":
            refuse_misspelt(row, name)
    number = row.cells.get("number")
    ticket = row.cells.get("key") or (number and f"#{as_text(number)}")
    cells["ticket"] = ticket or row.cells.get("ticket") or row.cells.get("id") or ""
    if kind := critical_in_labels(_take_labels(row)):
        cells.setdefault("critical", kind.value)
    guessed = "input" not in cells
    if guessed:
        summary = as_text(row.cells.get("summary", ""))
        unmarked = summary if sections_of(description) else description.strip() or summary
        cells["input"] = quoted_question(f"{description}\n{summary}") or unmarked
    return BugReport(bug_case(Row(row.place, cells)), guessed)


def _take_labels(row: Row) -> Iterator[str]:
    for name in list(row.cells):
        if plain_name(name).rstrip("0123456789") in ("labels", "tags", "tag", "etiquetas"):
            value = row.cells.pop(name)
            for label in value if isinstance(value, list) else [value]:
                yield from texts_of(label.get("name") if isinstance(label, dict) else label)
