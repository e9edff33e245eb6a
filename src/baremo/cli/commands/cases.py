from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from baremo.app import cases as curation
from baremo.cases.document import case_document
from baremo.cases.files import refuse_missing_folders
from baremo.cases.load import load_set
from baremo.cli.case_tables import (
    REVIEW_NEXT,
    candidate_document,
    print_candidates,
    print_cases,
    print_decided,
)
from baremo.cli.folders import as_typed
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Flag, HowMany, Options
from baremo.cli.output import say, say_next, show
from baremo.config.project import Project, load_project
from baremo.domain.candidates import Status
from baremo.domain.errors import ConfigError
from baremo.domain.text import counted

if TYPE_CHECKING:
    from rich.console import Console

All = Annotated[bool, Parameter(name="--all", negative="", show_default=False)]
Sources = Annotated[
    tuple[Literal["edge", "unanswerable", "adversarial"], ...],
    Parameter(negative="", show_default=False, metavar="SOURCE"),
]

command = App(name="cases")


@command.command(name="list")
def list_cases(
    *, candidates: Flag = False, rejected: Flag = False, options: Options = DEFAULTS
) -> None:
    """Show the set.

    Parameters
    ----------
    candidates
        Show the candidates that wait for review instead.
    rejected
        Show the rejected candidates instead.
    """
    project = load_project(options.project)
    if not (candidates or rejected):
        refuse_missing_folders(project)
        cases = launch(load_set, project)
        show(
            options,
            [case_document(case) for case in cases],
            lambda console: print_cases(console, cases, len(curation.waiting(project))),
        )
        return
    listed = launch(curation.waiting, project) if candidates else []
    listed += launch(curation.with_status, project, Status.REJECTED) if rejected else []

    def render(console: "Console") -> None:
        print_candidates(console, listed)
        console.print(f"{counted(len(listed), 'candidate')}.")
        if candidates:
            more = "`baremo sample` and `baremo cases suggest` propose some."
            say_next(console, REVIEW_NEXT if listed else more)

    show(options, [candidate_document(one) for one in listed], render)


@command.command
def review(file: Path | None = None, /, *, options: Options = DEFAULTS) -> None:
    """Decide on the candidates one by one, or apply the decisions of a sheet.

    Parameters
    ----------
    file
        A sheet from `baremo cases export FILE --candidates`, with its decisions filled in.
    """
    from baremo.cli.review import review_in_terminal

    project = load_project(options.project)
    if file:
        decided = launch(curation.review, project, path=str(file))
    else:
        decided = review_in_terminal(project, on_stderr=options.json)
    show(options, decided, lambda console: print_decided(console, decided))


@command.command
def accept(
    *ids: str, every: All = False, no_reference: Flag = False, options: Options = DEFAULTS
) -> None:
    """Add candidates to the set. A logged answer becomes the case's reference.

    Parameters
    ----------
    ids
        The candidates' ids.
    every
        All that wait for review, but for the flagged ones, which must be named.
    no_reference
        Leave the logged answers out.
    """
    project = load_project(options.project)
    chosen = _chosen(project, ids, every)
    decided = launch(
        curation.accept, project, ids=chosen, references=not no_reference, seen=not every
    )
    show(options, decided, lambda console: print_decided(console, decided))


@command.command
def reject(*ids: str, every: All = False, options: Options = DEFAULTS) -> None:
    """Turn candidates down. They, and questions like them, are not proposed again.

    Parameters
    ----------
    ids
        The candidates' ids.
    every
        All that wait for review.
    """
    project = load_project(options.project)
    decided = launch(curation.reject, project, ids=_chosen(project, ids, every))
    show(options, decided, lambda console: print_decided(console, decided))


@command.command
def suggest(
    *,
    n: HowMany = 20,
    source: Sources = (),
    options: Options = DEFAULTS,
) -> None:
    """Propose edge, unanswerable and adversarial candidates.

    Parameters
    ----------
    n
        How many, at most.
    source
        Only of this source. May be repeated.
    """
    from baremo.app import suggest as suggestions

    result = launch(suggestions.suggest, load_project(options.project), n=n, sources=source)

    def render(console: "Console") -> None:
        print_candidates(console, result.candidates)
        console.print(f"Proposed {counted(len(result.candidates), 'new candidate')}.")
        for note in result.notes:
            say(console, note)
        if result.candidates:
            say_next(console, REVIEW_NEXT)

    proposed = [candidate_document(one) for one in result.candidates]
    show(options, {"candidates": proposed, "notes": result.notes}, render)


@command.command
def export(file: Path, /, *, candidates: Flag = False, options: Options = DEFAULTS) -> None:
    """Write the set as one file.

    Parameters
    ----------
    file
        Its name ends in .xlsx, .csv, .tsv, .yaml, .json or .jsonl.
    candidates
        Write the candidates instead, as a sheet to review in.
    """
    project = load_project(options.project)
    exported = launch(curation.export, project, path=str(file), for_review=candidates)

    def render(console: "Console") -> None:
        noun = "candidate" if candidates else "case"
        say(console, f"Wrote {counted(exported.cases, noun)} to {file}.")
        if candidates:
            say(console, "Write accept or reject under 'decision', and mend a wrong 'expected'.")
            say_next(console, f"`baremo cases review {as_typed(file)}`.")

    show(options, exported, render)


def _chosen(project: Project, ids: tuple[str, ...], every: bool) -> list[str]:
    if bool(ids) == every:
        raise ConfigError(
            "Name the candidates by their ids, or else give --all.",
            "`baremo cases list --candidates` shows them.",
        )
    return list(ids) or [one.case.id for one in curation.waiting(project)]
