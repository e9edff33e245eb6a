from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Flag, Options
from baremo.cli.output import show, table
from baremo.config.project import load_project
from baremo.domain.text import counted, one_line

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.pipeline.sample import SampleResult


def command(
    *,
    n: Annotated[int | None, Parameter(name="-n")] = None,
    accept: Flag = False,
    options: Options = DEFAULTS,
) -> None:
    """Pick common, varied questions that the set does not cover yet, as candidate cases.

    Parameters
    ----------
    n
        How many. By default, the config's: 20.
    accept
        Add them to the set at once, with their logged answers as references.
    """
    from baremo.pipeline.sample import sample

    result = launch(sample, load_project(options.project), n=n, accept=accept)
    show(options, _document(result), lambda console: print_sample(console, result))


def _document(result: "SampleResult") -> dict[str, Any]:
    from baremo.cases.document import case_document

    candidates = [
        case_document(one.case)
        | {name: getattr(one, name) for name in ("status", "proposed", "traffic", "share")}
        for one in result.candidates
    ]
    return {"questions": result.questions, "candidates": candidates}


def print_sample(console: "Console", result: "SampleResult") -> None:
    if not result.questions:
        console.print("There are no questions to sample. Read a log first: `baremo ingest PATH`.")
        return
    questions = counted(result.questions, "question")
    if not result.candidates:
        console.print(
            f"Nothing new among {questions}: all are noise, or repeat a case or a candidate."
        )
        return
    rows = [
        (one.case.id, f"{one.traffic:,} ({one.share:.1%})", one_line(one.case.question, 80))
        for one in result.candidates
    ]
    console.print(table(("candidate", "stands for", "question"), rows))
    picked = f"\nPicked {counted(len(rows), 'candidate')} from {questions}"
    if result.accepted:
        console.print(f"{picked}, and added them to the set.")
    else:
        console.print(f"{picked}.\nNext: `baremo cases accept` or `baremo cases reject`, by id.")
