"""Bounds on what a file may hold. docs/reference/cases.md states them."""

from baremo.domain.errors import InputError

FILE_BYTES = 200_000_000
UNPACKED_BYTES = 200_000_000
LINE_CHARACTERS = 10_000_000
NESTING = 50
# How often a log may wrap a message, or encode JSON inside JSON.
WRAPPINGS = 8
COLUMNS = 2_000
# What YAML aliases, merged cells or shared texts may grow to, counting each value as one more.
EXPANDED_CHARACTERS = 200_000_000
EXPANDED_VALUES = 2_000_000


def too_deep(place: str) -> InputError:
    return InputError(f"{place}: values are nested more than {NESTING} deep.", "Flatten them.")


def too_long(place: str) -> InputError:
    return InputError(
        f"{place}: a line or cell is longer than {LINE_CHARACTERS:,} characters.",
        "Shorten it, and check that its quotes are closed.",
    )
