"""The base of every table in baremo.toml, and the kinds of value that they share."""

import os
import re
import shlex
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from baremo.config.placeholders import placeholders_in

_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}


class Section(BaseModel):
    """A table of the config. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value


def _web_address(url: str) -> str:
    if not url.lower().startswith(("http://", "https://", "${")):
        raise ValueError("it must start with http:// or https://")
    return url


Address = Annotated[str, AfterValidator(_web_address)]
Number = BeforeValidator(_not_boolean)
Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Share = Annotated[float, Number, Field(ge=0, le=1)]
Count = Annotated[int, Number, Field(ge=1)]
Seconds = Annotated[float, Number, Field(gt=0)]


def _names_a_function(written: str) -> str:
    if not re.fullmatch(r".+:[\w.]+", written):
        raise ValueError('write it as "module:function" or "file.py:function"')
    return written


Function = Annotated[str, AfterValidator(_names_a_function)]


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


# A program and its arguments, written as a list or as one text. No shell reads it.
Command = Annotated[tuple[str, ...], BeforeValidator(_words), AfterValidator(_without_case_text)]
