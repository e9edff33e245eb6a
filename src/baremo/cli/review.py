"""Asks a person about one candidate after another. Each decision is saved as it is made."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from baremo.app.cases import Decided, accept, reject, settle_edited, waiting
from baremo.cases.review import flag_of, with_reference
from baremo.cli import output
from baremo.cli.launch import launch
from baremo.cli.output import styled
from baremo.cli.prompts import ask_choice, ask_line
from baremo.config.project import Project
from baremo.domain.candidates import Candidate, Status
from baremo.domain.cases import Case, Message
from baremo.domain.errors import InputError
from baremo.formats.values import as_text

if TYPE_CHECKING:
    from rich.console import Console

_PROMPT = "a(ccept), e(dit the reference and accept), r(eject), s(kip) or q(uit): "
_CHOICES = ("accept", "edit", "reject", "skip", "quit")
_FLAGGED_PROMPT = f"m(end the question and accept), {_PROMPT}"


def review_in_terminal(project: Project, *, on_stderr: bool) -> Decided:
    console, pending = output.console(stderr=on_stderr), launch(waiting, project)
    steps: list[Decided] = []
    for number, candidate in enumerate(pending, 1):
        console.print(styled(f"\n{number} of {len(pending)}: {candidate.case.id}", "bold"))
        for label, text in _details(candidate):
            console.print(styled(f"{label}: ", "dim") + styled(text), soft_wrap=True)
        if flag := flag_of(candidate):
            output.say(console, f"Flagged: {flag}", "yellow")
            choice = ask_choice(console, _FLAGGED_PROMPT, ("mend", *_CHOICES))
        else:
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
        flagged=tuple(name for step in steps for name in step.flagged),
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
    if choice == "skip":
        return None
    case = _mended(console, candidate) if choice == "mend" else _edited(console, candidate.case)
    if case is None:
        return None
    return settle_edited(project, [replace(candidate, case=case, status=Status.ACCEPTED)])


def _edited(console: "Console", case: Case) -> Case | None:
    typed = ask_line(console, "The right answer (blank for none): ")
    return None if typed is None else replace(case, expected=(typed,) if typed else ())


def _mended(console: "Console", candidate: Candidate) -> Case | None:
    """The reference is asked for too, since masking often took the same word from it."""
    case = with_reference(candidate)
    if not (question := ask_line(console, "The question (blank to skip): ")):
        return None
    if (answer := ask_line(console, "The right answer (blank to keep it): ")) is None:
        return None
    case = replace(case, expected=(answer,) if answer else case.expected)
    if isinstance(case.input, str):
        return replace(case, input=question)
    last = max(at for at, turn in enumerate(case.input) if turn.role == "user")
    turns = (*case.input[:last], Message("user", question), *case.input[last + 1 :])
    return replace(case, input=turns)
