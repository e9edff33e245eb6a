"""Bounds on what is read. Each lies well above real use; docs/reference/logs.md states them."""

QUESTION_CHARACTERS = 20_000
ANSWER_CHARACTERS = 8_000
HISTORY_CHARACTERS = 8_000
HISTORY_TURNS = 10
