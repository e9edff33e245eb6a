"""Writes candidates to a spreadsheet, and reads back what a person decided and changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from baremo.cases.document import case_cells, parse_case
from baremo.cases.fields import ALIASES, by_spelling, with_reference_lists
from baremo.cases.masking import lost_point
from baremo.cases.own_checks import NO_OWN_CHECKS, OwnChecks
from baremo.cases.variables import gather_variables
from baremo.domain.candidates import Candidate, Draft, Status
from baremo.domain.cases import Case, Source
from baremo.formats.read import read_rows
from baremo.formats.rows import Row, plain_name
from baremo.formats.values import as_flag, as_text
from baremo.formats.write import write_table

_DECISION = "decision (accept or reject)"
_COLUMNS = (
    *(_DECISION, "id", "traffic", "input", "expected", "criteria"),
    *("source", "critical", "checks", "tags"),
)
# These only inform. Each follows `expected` if any row has it, and is not read back.
_EVIDENCE = ("votes", "votes for expected", "disliked answer", "user's comment", "draft", "passage")
_ALIASES = {
    **ALIASES,
    **dict.fromkeys(("flag", *_EVIDENCE), ()),
    "decision": ("accept", "aceptar"),
    "traffic": ("tráfico",),
}
_DECISIONS = by_spelling(
    {
        Status.ACCEPTED: "accept, accepted, a, ok, aceptar, aceptado, aceptada, acepto, aprobado",
        Status.REJECTED: "reject, rejected, r, rechazar, rechazado, rechazada, rechazo, descartar",
    }
)
# A blank here leaves the candidate's own, so that deleting a column weakens no case.
_KEPT_IF_BLANK = ("id", "input", "criteria", "source", "critical", "checks", "tags")


def with_reference(candidate: Candidate) -> Case:
    """The case as it would be accepted, with the logged answer or the draft as its reference."""
    case, draft = candidate.case, candidate.draft
    if case.expected:
        return case
    if candidate.proposed:
        return replace(case, expected=(candidate.proposed,))
    if draft:
        source = Source.UNANSWERABLE if draft.unanswerable else case.source
        return replace(case, expected=(draft.reference,), source=source)
    return case


def with_own_source(candidate: Candidate, edited: Case) -> Case:
    """A question that was drafted as unanswerable is not, once a person gives another reference."""
    drafted = with_reference(candidate)
    if edited.source is drafted.source and edited.expected != drafted.expected:
        return replace(edited, source=candidate.case.source)
    return edited


def draft_in_use(candidate: Candidate) -> Draft | None:
    """Its draft, unless it has a reference or a logged answer, which come first."""
    return None if candidate.case.expected or candidate.proposed else candidate.draft


def draft_label(draft: Draft) -> str:
    label = "draft: unanswerable" if draft.unanswerable else "draft"
    return f"{label}, weak match" if draft.doubtful else label


def masking_warning(candidate: Candidate) -> str | None:
    """Why masking may have made the candidate pointless, if it may."""
    return lost_point(with_reference(candidate))


def write_review(path: Path, waiting: Sequence[Candidate]) -> None:
    rows = [
        case_cells(with_reference(one))
        | {"traffic": one.traffic, "flag": masking_warning(one)}
        | _evidence(one)
        for one in waiting
    ]
    columns = list(_COLUMNS)
    if any(row["flag"] for row in rows):
        columns.insert(columns.index("input") + 1, "flag")
    after = columns.index("expected") + 1
    columns[after:after] = [name for name in _EVIDENCE if any(row[name] for row in rows)]
    write_table(path, columns, rows)


def _evidence(candidate: Candidate) -> dict[str, str | None]:
    feedback, draft = candidate.feedback, draft_in_use(candidate)
    votes = (str(each) if each else None for each in (feedback.votes, feedback.proposed_votes))
    drafted = draft_label(draft) if draft else None
    passage = f"{draft.file}: {draft.passage}" if draft and draft.passage else None
    cells = (*votes, feedback.disliked_answer, feedback.comment, drafted, passage)
    return dict(zip(_EVIDENCE, cells, strict=True))


def read_review(
    path: Path, known: Mapping[str, Candidate], own: OwnChecks = NO_OWN_CHECKS
) -> list[Candidate]:
    """The candidates that have a decision, each with its new status and the sheet's changes."""
    decided: dict[str, Candidate] = {}
    for row in map(with_reference_lists, read_rows(path, _ALIASES)):
        if "decision" not in row.cells:
            continue
        status = _decision(row)
        case_id = as_text(row.cells.get("id", ""))
        if case_id not in known or case_id in decided:
            raise row.error(
                "its id is used twice." if case_id in decided else "its id is not a candidate's.",
                "Leave the ids as they were exported. A new case goes in a case file.",
            )
        candidate = known[case_id]
        case = _edited(row, candidate, own) if status is Status.ACCEPTED else candidate.case
        decided[case_id] = replace(candidate, case=case, status=status)
    return list(decided.values())


def _decision(row: Row) -> Status:
    word = as_text(row.cells.pop("decision"))
    flag = as_flag(word)
    if status := _DECISIONS.get(plain_name(word)):
        return status
    # A cross means yes to some people and no to others.
    if flag is None or plain_name(word) in ("x", ""):
        raise row.error(
            "the decision is neither accept nor reject.", "Write one, or leave it blank."
        )
    return Status.ACCEPTED if flag else Status.REJECTED


def _edited(row: Row, candidate: Candidate, own_checks: OwnChecks) -> Case:
    for name in ("traffic", "flag", *_EVIDENCE):
        row.cells.pop(name, None)
    own = case_cells(with_reference(candidate))
    kept = {name: own[name] for name in own if name in _KEPT_IF_BLANK or name not in _COLUMNS}
    written = {name: value for name, value in row.cells.items() if value}
    edited = own_checks.read(Row(row.place, kept | written, row.headers), in_sheet=True)
    gather_variables(edited, strict=True)
    return with_own_source(candidate, parse_case(edited))
