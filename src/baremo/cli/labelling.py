"""`baremo label` at a terminal: one answer after another, each label saved as it is given."""

import sys

from rich.console import Console

from baremo.app.labels import Labels, Sample
from baremo.cli.prompts import ask_choice
from baremo.cli.render.labels import print_labelling_intro, print_to_label
from baremo.domain.errors import InputError


def ask_for_labels(console: Console, labels: Labels, sample: Sample) -> int:
    """Returns how many answers were labelled."""
    print_labelling_intro(console, sample)
    values = [str(value) for value in sample.scale]
    prompt = f"{', '.join(values)}, s(kip), b(ack) or q(uit): "
    labelled: set[int] = set()
    position = 0
    while position < len(sample.pending):
        print_to_label(console, sample, position)
        choice = ask_choice(console, prompt, [*values, "skip", "back", "quit"])
        if choice is None and not labelled and not sys.stdin.isatty():
            raise InputError(
                "There is no terminal to take labels from.",
                "Run it in one, or label in a spreadsheet: `baremo label --export labels.xlsx`.",
            )
        if choice is None or choice == "quit":
            break
        if choice.isdigit():
            labels.give(sample, sample.pending[position], int(choice))
            labelled.add(position)
        position = max(position - 1, 0) if choice == "back" else position + 1
    return len(labelled)
