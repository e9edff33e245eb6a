"""Asks a person for one mark after another. Each is saved as it is given."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from baremo.calibration.scales import meanings
from baremo.cli import output
from baremo.cli.output import styled
from baremo.config.project import Project
from baremo.domain.cases import Source
from baremo.domain.errors import InputError
from baremo.domain.labels import Item
from baremo.domain.metrics import Metric
from baremo.judges.prompts import call_text
from baremo.pipeline.label import Sample, give_label

if TYPE_CHECKING:
    from rich.console import Console

_SKIP, _BACK, _QUIT = "s", "b", "q"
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
    for level in metric.levels:
        console.print(styled(f"  Example of {level.score}: {level.example}", "dim"))
    marked: set[int] = set()
    position, earlier = 0, sample.size - len(sample.pending)
    while position < len(sample.pending):
        item = sample.pending[position]
        _print_item(console, item, metric, f"{earlier + position + 1} of {sample.size}")
        choice = _choice(console, metric)
        if choice is None and not marked and not sys.stdin.isatty():
            raise InputError(
                "There is no terminal to take labels from.",
                "Run it in one, or label in a spreadsheet: `baremo label --export labels.xlsx`.",
            )
        if choice in (None, _QUIT):
            break
        if choice.isdigit():
            give_label(project, sample, item, int(choice))
            marked.add(position)
        position = max(position - 1, 0) if choice == _BACK else position + 1
    return len(marked)


def _choice(console: "Console", metric: Metric) -> str | None:
    """None at the end of the input."""
    marks = [str(mark) for mark in meanings(metric)]
    while True:
        console.print(styled(f"{', '.join(marks)}, s(kip), b(ack) or q(uit): ", "bold"), end="")
        try:
            line = sys.stdin.readline()
        except KeyboardInterrupt:
            line = ""
        if not (line and sys.stdin.isatty()):
            console.print()
        if not line:
            return None
        typed = line.strip().lower()
        choice = typed[0] if typed in ("skip", "back", "quit") else typed
        if choice in (*marks, _SKIP, _BACK, _QUIT):
            return choice


def _print_item(console: "Console", item: Item, metric: Metric, place: str) -> None:
    from rich.table import Table

    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim")
    grid.add_column(overflow="fold")
    for name, text in _parts(item):
        grid.add_row(styled(name), styled(text, "bold" if name in ("input", "answer") else ""))
    grid.add_row()
    for mark, means in meanings(metric).items():
        grid.add_row(str(mark), styled(means, "dim"))
    console.print()
    console.rule(place, align="left")
    console.print(grid)


def _parts(item: Item) -> Iterator[tuple[str, str]]:
    """The answer comes last, so that a long context does not push it off the screen."""
    case = item.case
    yield from (("context", text) for text in case.context)
    *earlier, last = case.messages
    yield from ((turn.role, turn.content) for turn in earlier)
    yield "input" if last.role == "user" else last.role, last.content
    yield from (("expected", text) for text in case.expected)
    if case.criteria:
        yield "criteria", case.criteria
    if case.source in _RIGHT_ANSWER:
        yield "note", _RIGHT_ANSWER[case.source]
    yield from (("tool call", call_text(call)) for call in item.answer.tool_calls)
    yield "answer", item.answer.text
