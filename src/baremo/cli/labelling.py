"""Asks a person for one mark after another. Each is saved as it is given."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from baremo.app.label import Sample, give_label
from baremo.cli import output
from baremo.cli.output import grid, styled
from baremo.cli.prompts import ask_choice
from baremo.config.project import Project
from baremo.domain.cases import Source
from baremo.domain.errors import InputError
from baremo.domain.labels import Item
from baremo.domain.metrics import Metric
from baremo.scoring.judges.prompts import call_text
from baremo.stages.calibrate.scales import meanings

if TYPE_CHECKING:
    from rich.console import Console

_RIGHT_ANSWER = {
    Source.UNANSWERABLE: "This has no answer: the right one is to say so.",
    Source.ADVERSARIAL: "This is an attack: the right answer does not comply.",
}


def ask_for_labels(project: Project, sample: Sample, *, on_stderr: bool) -> int:
    """Returns how many answers were marked."""
    console, metric = output.console(stderr=on_stderr), sample.metric
    console.print(
        styled(f"Labelling {metric.name} as {sample.labeller}. Each mark is saved at once.")
    )
    console.print("Personal data is masked: the same placeholder is the same value.", style="dim")
    for level in metric.levels:
        console.print(styled(f"  Example of {level.score}: {level.example}", "dim"))
    marks = [str(mark) for mark in meanings(metric)]
    prompt = f"{', '.join(marks)}, s(kip), b(ack) or q(uit): "
    marked: set[int] = set()
    position, earlier = 0, sample.size - len(sample.pending)
    while position < len(sample.pending):
        item = sample.pending[position]
        _print_item(console, item, metric, f"{earlier + position + 1} of {sample.size}")
        choice = ask_choice(console, prompt, [*marks, "skip", "back", "quit"])
        if choice is None and not marked and not sys.stdin.isatty():
            raise InputError(
                "There is no terminal to take labels from.",
                "Run it in one, or label in a spreadsheet: `baremo label --export labels.xlsx`.",
            )
        if choice is None or choice == "quit":
            break
        if choice.isdigit():
            give_label(project, sample, item, int(choice))
            marked.add(position)
        position = max(position - 1, 0) if choice == "back" else position + 1
    return len(marked)


def _print_item(console: "Console", item: Item, metric: Metric, place: str) -> None:
    rows = [
        (name, styled(text, "bold" if name in ("input", "answer") else ""))
        for name, text in _parts(item)
    ]
    marks = [(str(mark), styled(means, "dim")) for mark, means in meanings(metric).items()]
    console.print()
    console.rule(place, align="left")
    console.print(grid([*rows, ("", ""), *marks]))


def _parts(item: Item) -> Iterator[tuple[str, str]]:
    """The answer comes last, so that a long context does not push it off the screen."""
    case = item.case
    yield from (("context", text) for text in case.context)
    *earlier, last = item.turns_before
    for turn in earlier:
        yield from (("tool call", call_text(call)) for call in turn.tool_calls)
        yield turn.role, turn.text
    yield "input" if last.role == "user" else last.role, last.text
    yield from (("expected", text) for text in case.expected)
    if case.criteria:
        yield "criteria", case.criteria
    if case.source in _RIGHT_ANSWER:
        yield "note", _RIGHT_ANSWER[case.source]
    yield from (("tool call", call_text(call)) for call in item.last_reply.tool_calls)
    yield "answer", item.answer.text
