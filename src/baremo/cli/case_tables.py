"""Cases and candidates, in the terminal and as JSON."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from baremo.cases.document import case_document
from baremo.cases.review import flag_of
from baremo.cli.output import say, styled, table
from baremo.domain.candidates import Candidate, Status
from baremo.domain.cases import Case
from baremo.domain.text import counted, one_line

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

    from baremo.app.cases import Decided

REVIEW_NEXT = (
    "`baremo cases review`, or in a sheet, `baremo cases export review.xlsx --candidates`."
)
_FLAGS_SHOWN = 10


def candidate_document(candidate: Candidate) -> dict[str, Any]:
    facts = {name: getattr(candidate, name) for name in ("status", "proposed", "traffic", "share")}
    return case_document(candidate.case) | facts | {"flag": flag_of(candidate)}


def print_cases(console: "Console", cases: Sequence[Case], waiting: int) -> None:
    rows = [(case.id, _kind(case), one_line(case.question, 60), _judged_by(case)) for case in cases]
    if rows:
        console.print(table(("id", "source", "input", "judged by"), rows), "")
    console.print(f"The set has {counted(len(cases), 'case')}.")
    if waiting:
        console.print(f"{_waiting(waiting)}: `baremo cases list --candidates`.")


def print_candidates(console: "Console", candidates: Sequence[Candidate]) -> None:
    rows = [
        (
            one.case.id,
            ", ".join(one.case.tags) or one.case.source,
            None if one.traffic is None else f"{one.traffic:,}",
            one_line(one.case.question, 70),
            one_line(one.proposed or "".join(one.case.expected[:1]), 40) or None,
        )
        for one in candidates
    ]
    if rows:
        columns = ("candidate", "kind", "stands for", "input", "proposed reference")
        console.print(table(columns, rows), "")
    print_flags(console, candidates)


def print_flags(console: "Console", candidates: Sequence[Candidate]) -> None:
    waiting = (one for one in candidates if one.status is Status.CANDIDATE)
    for candidate, flag in ((one, flag_of(one)) for one in waiting):
        if flag:
            say(console, f"{candidate.case.id} is flagged: {flag}", "yellow")


def print_decided(console: "Console", decided: "Decided") -> None:
    if decided.accepted:
        files = decided.files
        where = f", in {files[0]}" + (" and beside it" if len(files) > 1 else "") if files else ""
        console.print(styled(f"Accepted {counted(len(decided.accepted), 'case')}{where}."))
    if decided.rejected:
        console.print(f"Rejected {counted(len(decided.rejected), 'candidate')}.")
    if not decided.accepted and not decided.rejected:
        console.print("Nothing changed.")
    if flagged := decided.flagged:
        ids = ", ".join(flagged[:_FLAGS_SHOWN]) + (", …" if flagged[_FLAGS_SHOWN:] else "")
        say(
            console,
            f"Not accepted, since masking may have left no point in {counted(len(flagged), 'case')}"
            f": {ids}. `baremo cases review` shows why, and lets you mend the question.",
            "yellow",
        )
    console.print(f"{_waiting(decided.waiting)}.")


def _waiting(count: int) -> str:
    return f"{counted(count, 'candidate waits', 'candidates wait')} for review"


def _kind(case: Case) -> str:
    return f"{case.source}\ncritical" if case.critical else case.source


def _judged_by(case: Case) -> "Text":
    checks = case.all_checks and counted(len(case.all_checks), "check")
    parts = ["expected" if case.expected else "", "criteria" if case.criteria else "", checks]
    shown = styled("\n".join(part for part in parts if part) or "-")
    if case.unsupported:
        shown += styled(f"\nunsupported: {', '.join(case.unsupported)}", "yellow")
    return shown
