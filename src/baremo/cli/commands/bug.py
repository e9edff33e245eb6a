import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Options, Several, Text
from baremo.cli.output import say, say_next, show
from baremo.config.project import load_project
from baremo.domain.errors import ConfigError
from baremo.domain.text import counted, one_line

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.bug import Bugs
    from baremo.cases.bugs.outcome import Bug
    from baremo.cases.masked_values import MaskedValue

_CHANGES = {
    "added": "added in {file}",
    "updated": "already in the set; {file} now has this report's details",
    "known": "already in the set",
    "waiting": "not added; it waits for review",
    "removed": "not added, since its case was deleted or erased",
}


def command(
    *files: Path,
    input: Text | None = None,
    expected: Text | None = None,
    answer: Text | None = None,
    ticket: Annotated[str | None, Parameter(metavar="ID")] = None,
    critical: Annotated[str | None, Parameter(metavar="KIND")] = None,
    criteria: Text | None = None,
    check: Annotated[Several, Parameter(metavar="CHECK")] = (),
    options: Options = DEFAULTS,
) -> None:
    """
    Parameters
    ----------
    files
        Tables of bugs, Jira CSV or GitHub issues JSON. By default, the inbox folder's files.
    input
        What the user asked.
    expected
        What the answer should have been.
    answer
        The bad answer. The new case is tried on it, and should fail.
    ticket
        The bug's id in your tracker.
    critical
        personal_data, injection, irreversible_action or true.
    criteria
        What a good answer does, for the judge.
    check
        A check, such as "not_contains: free shipping". May be repeated.
    """
    from baremo.app.bug import add_bugs, draft_bug

    described = any((expected, answer, ticket, critical, criteria, check))
    if (files and input is not None) or (input is None and described):
        raise ConfigError(
            "A bug is given either by --input and the flags that go with it, or in files.",
            "Add --input with what the user asked, and name no file; or name files alone.",
        )
    project = load_project(options.project)
    if input is None:
        result = launch(add_bugs, project, paths=[str(file.resolve()) for file in files])
    else:
        told = {"expected": expected, "answer": answer, "ticket": ticket, "criteria": criteria}
        masked: list[MaskedValue] = []
        draft = draft_bug(
            project, input=input, critical=critical, checks=check, on_masked=masked.extend, **told
        )
        try:
            result = launch(add_bugs, project, paths=[str(draft)])
        finally:
            draft.unlink(missing_ok=True)
        bugs = tuple(replace(bug, masked=(*masked, *bug.masked)) for bug in result.bugs)
        result = replace(result, bugs=bugs)

    def render(console: "Console") -> None:
        _print(console, result)
        if not (result.bugs or files):
            inbox = project.config.bug_inbox
            say(console, f"The inbox is the folder '{inbox}'. For one bug, use --input.")

    show(options, result, render)


def _print(console: "Console", result: "Bugs") -> None:
    for bug in result.bugs:
        ticket = f" ({one_line(bug.ticket, 60)})" if bug.ticket else ""
        change = _CHANGES[bug.change].format(file=bug.file)
        say(console, f"{bug.id}{ticket}: {change}.")
        _print_masked(console, bug)
        if bug.flag:
            say(console, f"  Flagged: {bug.flag}", "yellow")
        if bug.proof and bug.proof.fails:
            line = f"  It fails on the bad answer, as it should: {one_line(bug.proof.why, 200)}"
            say(console, line, "green")
        for warning in bug.warnings:
            say(console, f"  Warning: {warning}", "yellow")
    if len(result.bugs) != 1:
        waiting = f"; {counted(result.waiting, 'waits', 'wait')}" if result.waiting else ""
        console.print(f"Added {counted(result.added, 'bug')}{waiting}.")
    if result.not_bugs:
        console.print(
            f"Left out {counted(result.not_bugs, 'item')} that the tracker lists as other work."
        )
    if result.waiting:
        say_next(
            console,
            "if a masked word is no personal data, list it in `allow` under [privacy] and report "
            "the bug again. `baremo cases review` accepts, mends or rejects what waits.",
        )


def _print_masked(console: "Console", bug: "Bug") -> None:
    """Output that is piped may end in a CI log, so only a terminal is shown the values."""
    if bug.masked or bug.flag:
        say(console, f"  It asks: {one_line(bug.question, 200)}")
    lines = (
        f'  Masked "{one_line(one.value, 80)}" as {one}.'
        if one.value and sys.stdout.isatty()
        else f"  Masked: {one}."
        for one in bug.masked
    )
    for line in dict.fromkeys(lines):
        say(console, line)
