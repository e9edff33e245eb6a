"""The kinds of value that a check takes, each refused on reading if it could not be used."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from baremo.domain.errors import InputError
from baremo.formats.literals import plain_copy, unpacked
from baremo.formats.values import as_flag, as_number, as_text

_TOOL_NAME = re.compile(r"[^,;|{}\[\]()\n]+")


@dataclass(frozen=True, slots=True)
class ValueType:
    """How a check's value is read and masked.

    `read` takes the check's name and the written value, and raises InputError if it is wrong.
    """

    read: Callable[[str, Any], Any]
    # Text is masked like the rest of the case, and a pattern is escaped where it is filled in.
    is_text: bool = True
    is_pattern: bool = False


def regex_problem(pattern: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except re.error as error:
        return error.msg
    except (RecursionError, OverflowError, ValueError):
        return "too large or too deeply nested"
    return None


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


def _tool(name: str, value: Any) -> str | dict[str, Any]:
    value = unpacked(value)
    fields = value if isinstance(value, dict) else {"name": value}
    tool = fields.get("name")
    is_one_name = isinstance(tool, str) and _TOOL_NAME.fullmatch(tool)
    if not is_one_name or fields.keys() - {"name", "arguments"}:
        raise InputError(
            f"the check '{name}' does not name one tool.",
            'Write the name, or {"name": "refund", "arguments": {"order": "12"}}.',
        )
    arguments = unpacked(fields.get("arguments") or {})
    if not isinstance(arguments, dict):
        raise InputError(
            "'arguments' is not a set of names and values.", 'Write it as {"name": "value"}.'
        )
    tool = str(tool).strip()
    return {"name": tool, "arguments": plain_copy(arguments)} if arguments else tool


# Yes or no. A check that is written with no value is on.
FLAG = ValueType(_flag, is_text=False)
POSITIVE_NUMBER = ValueType(_positive_number, is_text=False)
TEXT = ValueType(_text)
PATTERN = ValueType(_pattern, is_pattern=True)
# A tool's name, or {name, arguments}.
TOOL = ValueType(_tool)
