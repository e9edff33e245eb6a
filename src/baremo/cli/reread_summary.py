"""What `baremo ingest --reread` changed, and what it left for a person."""

from typing import TYPE_CHECKING

from baremo.cli.output import say, say_next, table
from baremo.domain.text import counted, one_line

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.logs.reread import RereadLog, RereadResult


def print_reread(console: "Console", result: "RereadResult") -> None:
    rows = [(log.name, f"{log.records:,}", f"{log.new_records:,}") for log in result.logs]
    if rows:
        console.print(table(("log", "read again", "never read"), rows), "")
    for log in result.logs:
        if log.unmatched:
            say(console, f"{log.name}: {_unmatched(log)}", "yellow")
    if result.questions:
        console.print(f"{counted(result.questions, 'question is', 'questions are')} masked anew.")
    else:
        console.print("No stored question changed.")
    if result.candidates:
        console.print(f"Updated {counted(len(result.candidates), 'waiting candidate')}.")
    if result.outdated:
        _print_outdated(console, result)
    if any(log.new_records for log in result.logs):
        say_next(console, "`baremo ingest`, without --reread, adds the records never read.")
    elif result.questions:
        say_next(console, "`baremo sample` picks candidate cases from them.")


def _print_outdated(console: "Console", result: "RereadResult") -> None:
    say(console, "These cases of the set keep their old masking. Mend their files:", "yellow")
    for case in result.outdated:
        say(console, f"  {case.id} was asked as: {one_line(case.question, 200)}")
        if case.answer:
            say(console, f"    and answered: {one_line(case.answer, 200)}")


def _unmatched(log: "RereadLog") -> str:
    left = counted(
        log.unmatched, "stored question stays as it was", "stored questions stay as they were"
    )
    if log.missing_records:
        return (
            f"{left}. It lacks {counted(log.missing_records, 'record')} that it had: if you have "
            "an older or rotated copy, name both."
        )
    return f"{left}: several lines fit, or [ingest.fields] has changed since."
