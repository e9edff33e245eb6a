"""Bounds on what is read. Each lies well above real use; docs/reference/logs.md states them."""

MEGABYTE = 1024 * 1024

LINE_BYTES = 64 * MEGABYTE
DOCUMENT_BYTES = 256 * MEGABYTE
# Text packs to a tenth, repetitive logs to a three-hundredth, and a gzip bomb to a thousandth.
UNPACKED_RATIO = 500
UNPACKED_FREELY = 256 * MEGABYTE

QUESTION_CHARACTERS = 20_000
ANSWER_CHARACTERS = 8_000
HISTORY_CHARACTERS = 8_000
HISTORY_TURNS = 10
