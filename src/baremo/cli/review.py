"""Asks a person about one candidate after another. Each decision is saved as it is made."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from baremo.cases.review import with_reference
from baremo.cli import output
from baremo.cli.launch import launch
from baremo.cli.output import styled
from baremo.cli.prompts import ask_choice, ask_line
from baremo.config.project import Project
from baremo.domain.candidates import Candidate, Status
from baremo.domain.errors import InputError
from baremo.pipeline.cases import Decided, accept, reject, settle_edited, waiting
from baremo.tables.values import as_text

if TYPE_CHECKING:
    from rich.console import Console

_PROMPT = "a(ccept), e(dit the reference and accept), r(eject), s(kip) or q(uit): "
_CHOICES = ("accept", "edit", "reject", "skip", "quit")


def review_in_terminal(project: Project, *, on_stderr: bool) -> Decided:
    console, pending = output.console(stderr=on_stderr), launch(waiting, project)
    steps: list[Decided] = []
    for number, candidate in enumerate(pending, 1):
        console.print(styled(f"\n{number} of {len(pending)}: {candidate.case.id}", "bold"))
        for label, text in _details(candidate):
            console.print(styled(f"{label}: ", "dim") + styled(text), soft_wrap=True)
        choice = ask_choice(console, _PROMPT, _CHOICES)
        if choice is None and number == 1 and not sys.stdin.isatty():
            raise InputError(
                "There is no terminal to take decisions from.",
                "Run it in one, or use a sheet: `baremo cases export review.xlsx --candidates`.",
            )
        if choice in (None, "quit"):
            break
        if step := _apply(console, project, candidate, choice):
            steps.append(step)
    return Decided(
        accepted=tuple(name for step in steps for name in step.accepted),
        rejected=tuple(name for step in steps for name in step.rejected),
        files=tuple(name for step in steps for name in step.files),
        waiting=steps[-1].waiting if steps else len(pending),
    )


def _details(candidate: Candidate) -> Iterator[tuple[str, str]]:
    case = candidate.case
    yield "source", ", ".join(filter(None, [case.source, *case.tags, case.critical and "critical"]))
    if candidate.traffic is not None:
        yield "stands for", f"{candidate.traffic:,} of the logged questions"
    for message in case.messages:
        yield message.role, message.content
    for reference in with_reference(candidate).expected:
        yield "expected" if case.expected else "logged answer, proposed as reference", reference
    if case.criteria:
        yield "criteria", case.criteria
    for check in case.checks:
        yield check.kind, as_text(check.value)


def _apply(
    console: "Console", project: Project, candidate: Candidate, choice: str | None
) -> Decided | None:
    if choice in ("accept", "reject"):
        return (accept if choice == "accept" else reject)(project, ids=[candidate.case.id])
    typed = ask_line(console, "The right answer (blank for none): ") if choice == "edit" else None
    if typed is None:
        return None
    case = replace(candidate.case, expected=(typed,) if typed else ())
    return settle_edited(project, [replace(candidate, case=case, status=Status.ACCEPTED)])
