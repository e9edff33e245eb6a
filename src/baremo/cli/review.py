"""`baremo cases review` at a terminal: one candidate after another, each decision saved at once."""

import sys
from collections.abc import Sequence

from rich.console import Console

from baremo.app.cases import Cases, Decided
from baremo.cases.review import masking_warning
from baremo.cli.prompts import ask_choice, ask_line
from baremo.cli.render.cases import print_to_review
from baremo.domain.candidates import Candidate
from baremo.domain.errors import InputError

_PROMPT = "a(ccept), e(dit the reference and accept), r(eject), s(kip) or q(uit): "
_CHOICES = ("accept", "edit", "reject", "skip", "quit")


def ask_for_decisions(console: Console, cases: Cases, waiting: Sequence[Candidate]) -> Decided:
    decided = Decided(waiting=len(waiting))
    for number, candidate in enumerate(waiting, 1):
        print_to_review(console, candidate, f"{number} of {len(waiting)}")
        if masking_warning(candidate):
            prompt = f"m(end the question and accept), {_PROMPT}"
            choice = ask_choice(console, prompt, ("mend", *_CHOICES))
        else:
            choice = ask_choice(console, _PROMPT, _CHOICES)
        if choice is None and number == 1 and not sys.stdin.isatty():
            raise InputError(
                "There is no terminal to take decisions from.",
                "Run it in one, or use a sheet: `baremo cases export review.xlsx --candidates`.",
            )
        if choice is None or choice == "quit":
            break
        if step := _apply(console, cases, candidate, choice):
            decided += step
    return decided


def _apply(console: Console, cases: Cases, candidate: Candidate, choice: str) -> Decided | None:
    """None if the person skipped it."""
    match choice:
        case "accept":
            return cases.accept([candidate.case.id])
        case "reject":
            return cases.reject([candidate.case.id])
        case "edit":
            answer = ask_line(console, "The right answer (blank for none): ")
            return None if answer is None else cases.accept_edited(candidate, answer=answer)
        case "mend" if question := ask_line(console, "The question (blank to skip): "):
            # Masking often took the same word from the reference.
            answer = ask_line(console, "The right answer (blank to keep it): ")
            if answer is not None:
                return cases.accept_edited(candidate, question=question, answer=answer or None)
    return None
