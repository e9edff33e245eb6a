"""`baremo anonymize --report`: the values masked as names, and the line that allows them."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from baremo.cli.output import say, say_next, table
from baremo.domain.text import counted

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.stages.ingest.name_report import NameReport


def allow_list(report: "NameReport", allowed: Sequence[str]) -> list[str]:
    return [*allowed, *(name.value for name in report.names if not name.is_person)]


def print_names(console: "Console", report: "NameReport", allowed: Sequence[str]) -> None:
    drawn = f", drawn from {report.distinct:,}" if report.searched < report.distinct else ""
    console.print(
        f"Read {counted(report.questions, 'question')}. A name was masked in {report.changed:,} of "
        f"{counted(report.searched, 'distinct one')}{drawn}."
    )
    if not report.names:
        return
    rows = [
        (name.value, f"{name.times:,}", "yes" if name.is_person else None, name.example)
        for name in report.names
    ]
    console.print("", table(("masked as a name", "times", "seems a person", "as in"), rows), "")
    entries = allow_list(report, allowed)
    if len(entries) == len(allowed):
        console.print("Each seems a person. List any that is not in `allow` under [privacy].")
        return
    say(console, "To keep those that seem no person, put this under [privacy] in baremo.toml.")
    say(console, "First take out any person's name: what is allowed is never masked.\n", "yellow")
    say(console, f"allow = {json.dumps(entries, ensure_ascii=False)}\n")
    say_next(console, "`baremo ingest --reread LOG` mends the questions that are already stored.")
