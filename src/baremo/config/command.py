"""A program and its arguments, written as a list or as one text. No shell reads it."""

import os
import shlex
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from baremo.config.placeholders import placeholders_in

_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}


def _words(command: Any) -> Any:
    if not isinstance(command, str):
        return command
    # On Windows a backslash is part of a path.
    words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    if _SHELL_OPERATORS.intersection(words):
        raise ValueError("it runs without a shell, so pipes and redirections belong in a script")
    return words


def _without_case_text(command: tuple[str, ...]) -> tuple[str, ...]:
    if not "".join(command).strip():
        raise ValueError("it names no program")
    if placeholders_in(command):
        raise ValueError("it takes no placeholders: a case's input comes on standard input")
    return command


Command = Annotated[tuple[str, ...], BeforeValidator(_words), AfterValidator(_without_case_text)]
