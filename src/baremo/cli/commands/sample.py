from typing import TYPE_CHECKING

from baremo.cli.case_tables import REVIEW_NEXT, candidate_document, print_flags
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Flag, HowMany, Options
from baremo.cli.output import say, say_next, show, table
from baremo.config.project import load_project
from baremo.domain.candidates import Status
from baremo.domain.text import counted, one_line

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.sample import SampleResult


def command(
    *,
    n: HowMany | None = None,
    accept: Flag = False,
    options: Options = DEFAULTS,
) -> None:
    """
    Parameters
    ----------
    n
        How many. By default, [sample] n, or 20.
    accept
        Add them to the set at once, with their logged answers as references. Flagged ones wait.
    """
    from baremo.app.sample import sample

    result = launch(sample, load_project(options.project), n=n, accept=accept)
    candidates = [candidate_document(candidate) for candidate in result.candidates]
    document = {"questions": result.questions, "spoiled": result.spoiled, "candidates": candidates}
    show(options, document, lambda console: _print(console, result))


def _print(console: "Console", result: "SampleResult") -> None:
    if not result.questions:
        console.print("There are no questions to sample. Read a log first: `baremo ingest PATH`.")
        return
    questions = counted(result.questions, "question")
    if result.spoiled:
        say(
            console,
            f"Masking may have left no point in {result.spoiled:,} of {questions}. "
            "`baremo anonymize --report LOG` lists the words that it took for names.\n",
            "yellow",
        )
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
    added = sum(one.status is Status.ACCEPTED for one in result.candidates)
    if added == len(rows):
        console.print(f"{picked}, and added them to the set.")
        return
    console.print(f"{picked}, and added {added:,} to the set." if result.accepted else f"{picked}.")
    print_flags(console, result.candidates)
    say_next(console, REVIEW_NEXT)
