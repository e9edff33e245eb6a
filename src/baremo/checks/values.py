"""The kinds of value that a check takes, each refused on reading if it could not be used."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from baremo.checks.patterns import repeats_too_much
from baremo.domain.errors import InputError
from baremo.formats.literals import unpacked
from baremo.formats.values import as_flag, as_number, as_text


@dataclass(frozen=True, slots=True)
class Edits:
    """What masking or filling does to each part of a check's value. By default, nothing."""

    # A text, or JSON-like data.
    data: Callable[[Any], Any] = lambda value: value
    # The name of a tool or of a field.
    label: Callable[[str], str] = str
    pattern: Callable[[str], str] = str


@dataclass(frozen=True, slots=True)
class ValueType:
    """How a check's value is read and masked.

    `read` takes the check's name and the written value, and raises InputError if it is wrong.
    `map_text` gives the value with each of its texts edited.
    """

    read: Callable[[str, Any], Any]
    map_text: Callable[[Any, Edits], Any] = lambda value, edits: edits.data(value)
    # A list is one value. For other types, it makes one check of each item.
    is_list: bool = False


def structured(name: str, value: Any) -> Any:
    """The value, or what it spells in JSON or YAML if it is a text, as a sheet's cell is."""
    if not isinstance(value := unpacked(value), str):
        return value
    from baremo.formats.yaml_text import parse_yaml

    documents = parse_yaml(value, f"the value of '{name}'")
    return documents[0] if len(documents) == 1 else value


def regex_problem(pattern: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except re.error as error:
        return error.msg
    except (RecursionError, OverflowError, ValueError):
        return "too large or too deeply nested"
    return "its repeats are too large" if repeats_too_much(pattern) else None


def _flag(name: str, value: Any) -> bool:
    flag = True if value is None else as_flag(value)
    if flag is None:
        raise InputError(f"'{name}' is neither yes nor no.", "Write true or false.")
    return flag


def _text(name: str, value: Any) -> str:
    if isinstance(value, dict | list):
        raise InputError(f"the check '{name}' takes a text.", "Put the text in quotes.")
    return as_text(value)


def _pattern(name: str, value: Any) -> str:
    pattern = _text(name, value)
    if problem := regex_problem(pattern):
        raise InputError(
            f"the regex is not valid ({problem}).",
            "Mend it, or use 'contains' for plain text. The syntax is that of Python's re.",
        )
    return pattern


def _positive_number(name: str, value: Any) -> float:
    number = as_number(value)
    if number is None or number <= 0:
        raise InputError(
            f"'{name}' is not clearly a number above 0.", "Write it like 2, 2.5 or 2,5."
        )
    return number


# Yes or no. A check that is written with no value is on.
FLAG = ValueType(_flag, lambda value, _: value)
POSITIVE_NUMBER = ValueType(_positive_number, lambda value, _: value)
TEXT = ValueType(_text)
PATTERN = ValueType(_pattern, lambda value, edits: edits.pattern(value))
