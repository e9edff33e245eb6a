"""Bounds on what is read. docs/reference/cases.md and logs.md state them."""

from baremo.domain.errors import InputError

# Files that a person keeps, which are read whole.
FILE_BYTES = 200_000_000
UNPACKED_BYTES = 200_000_000
LINE_CHARACTERS = 10_000_000
NESTING = 50
# How often a log may wrap a message, or encode JSON inside JSON.
WRAPPINGS = 8
COLUMNS = 2_000
# What YAML aliases, merged cells and a workbook's shared texts may expand to.
EXPANDED_CHARACTERS = 200_000_000
EXPANDED_VALUES = 2_000_000

# Logs, which are streamed.
MEGABYTE = 1024 * 1024
LINE_BYTES = 64 * MEGABYTE
DOCUMENT_BYTES = 256 * MEGABYTE
# Text packs to a tenth, repetitive logs to a three-hundredth, and a gzip bomb to a thousandth.
UNPACKED_RATIO = 500
UNPACKED_FREELY = 256 * MEGABYTE


def too_deep(place: str) -> InputError:
    return InputError(f"{place}: values are nested more than {NESTING} deep.", "Flatten them.")


def too_long(place: str) -> InputError:
    return InputError(
        f"{place}: a line or cell is longer than {LINE_CHARACTERS:,} characters.",
        "Shorten it, and check that its quotes are closed.",
    )
