"""`baremo label` at a terminal: one answer after another, each label saved as it is given."""

import re
import sys

from rich.console import Console

from baremo.app.labels import Labels, Sample
from baremo.cli.prompts import ask_line
from baremo.cli.render.labels import print_labelling_intro, print_to_label
from baremo.domain.errors import InputError

_MOVES = ("skip", "back", "quit")
# The space keeps a mistyped `10` or `1.5` from being a 1 with a reason.
_LABEL_AND_REASON = re.compile(r"(\d)(?:[,.:;]?\s[\s:-]*(.*))?")


def ask_for_labels(console: Console, labels: Labels, sample: Sample) -> int:
    """Returns how many answers were labelled."""
    print_labelling_intro(console, sample)
    labelled: set[int] = set()
    position = 0
    while position < len(sample.pending):
        print_to_label(console, sample, position)
        choice, reason = _ask(console, [str(value) for value in sample.scale])
        if choice is None and not labelled and not sys.stdin.isatty():
            raise InputError(
                "There is no terminal to take labels from.",
                "Run it in one, or label in a spreadsheet: `baremo label --export labels.xlsx`.",
            )
        if choice is None or choice == "quit":
            break
        if choice.isdigit():
            labels.give(sample, sample.pending[position], int(choice), reason)
            labelled.add(position)
        position = max(position - 1, 0) if choice == "back" else position + 1
    return len(labelled)


def _ask(console: Console, values: list[str]) -> tuple[str | None, str]:
    """A label and its reason, or a move. The end of the input gives None."""
    prompt = f"{', '.join(values)}, s(kip), b(ack) or q(uit): "
    while (typed := ask_line(console, prompt)) is not None:
        if (given := _LABEL_AND_REASON.fullmatch(typed)) and given[1] in values:
            return given[1], given[2] or ""
        if typed and (moves := [move for move in _MOVES if move.startswith(typed.lower())]):
            return moves[0], ""
    return None, ""
