"""What the checks on tools take: a tool with its conditions, or several in order."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from baremo.checks.values import PATTERN, Edits, ValueType, structured
from baremo.domain.cases import Check, CheckKind, tool_name
from baremo.domain.errors import InputError
from baremo.formats.literals import plain_copy, unpacked
from baremo.formats.values import as_number, as_text

_TOOL_NAME = re.compile(r"[^,;|{}\[\]()\n]+")
_BETWEEN_TOOLS = re.compile(r"[,;|\n→]|[-=]?>")
_MOMENTS = ("after", "before")


def condition(check: Check, key: str) -> Any:
    """A tool check's `after`, `before` or `times`, or None."""
    return check.value.get(key) if isinstance(check.value, dict) else None


def tools_named(check: Check) -> list[str]:
    return list(check.value) if isinstance(check.value, list) else [tool_name(check)]


def passes_with_no_call(check: Check) -> bool:
    return check.kind == CheckKind.NOT_CALLS_TOOL or condition(check, "times") == 0


def _is_one_name(tool: Any) -> bool:
    return isinstance(tool, str) and bool(_TOOL_NAME.fullmatch(tool) and tool.strip())


def _tool(keys: tuple[str, ...], name: str, value: Any) -> str | dict[str, Any]:
    value = structured(name, value) if str(value).startswith("{") else value
    fields = value if isinstance(value, dict) else {"name": value}
    if not _is_one_name(fields.get("name")):
        raise InputError(
            f"the check '{name}' does not name one tool.",
            'Write the name, or {"name": "refund", "arguments": {"order": "12"}}.',
        )
    if fields.keys() - {"name", *keys}:
        raise InputError(
            f"the check '{name}' takes one tool, with only the keys name, {', '.join(keys)}.",
            'Mend it. To forbid only an early call: not_calls_tool: {name: a, before: "^Yes"}.',
        )
    read = {key: _READERS[key](key, fields[key]) for key in keys if key in fields}
    if not read.get("arguments"):
        read.pop("arguments", None)
    elif read.get("times") == 0:
        raise InputError(
            "'times: 0' forbids every call, whatever its 'arguments'.",
            "To forbid only those arguments, use 'not_calls_tool'.",
        )
    tool: str = fields["name"].strip()
    return {"name": tool, **read} if read else tool


def _arguments(key: str, value: Any) -> Any:
    arguments = unpacked(value or {})
    if not isinstance(arguments, dict):
        raise InputError(
            f"'{key}' is not a set of names and values.", 'Write it as {"name": "value"}.'
        )
    return plain_copy(arguments)


def _moment(key: str, value: Any) -> Any:
    if value is None or not as_text(value).strip():
        raise InputError(f"'{key}' is empty.", 'Write a regex for what the user says, like "^Yes".')
    return PATTERN.read(key, value)


def _times(key: str, value: Any) -> int:
    number = as_number(value)
    if number is None or number < 0 or not number.is_integer() or number > 2**31:
        raise InputError(f"'{key}' is not a whole number of calls.", "Write it like 0, 1 or 2.")
    return int(number)


_READERS: dict[str, Callable[[str, Any], Any]] = {
    "arguments": _arguments,
    "times": _times,
    **dict.fromkeys(_MOMENTS, _moment),
}


def _map_tool(value: Any, edits: Edits) -> Any:
    if not isinstance(value, dict):
        return edits.data(value)
    moments = {key: edits.pattern(value[key]) for key in _MOMENTS if key in value}
    if "arguments" not in value:  # alone, a `name` would be taken for a person's
        return value | {"name": edits.label(value["name"])} | moments
    return value | edits.data({key: value[key] for key in ("name", "arguments")}) | moments


def _tools_in_order(name: str, value: Any) -> list[str]:
    tools = structured(name, value) if str(value).startswith(("[", "- ")) else value
    if isinstance(tools, str):
        tools = list(filter(str.strip, _BETWEEN_TOOLS.split(tools)))
    if not isinstance(tools, list) or len(tools) < 2 or not all(map(_is_one_name, tools)):
        raise InputError(
            f"the check '{name}' does not name two tools or more.",
            "List them in order, like [verify, refund]. For one tool, use 'calls_tool'.",
        )
    return [tool.strip() for tool in tools]


WANTED_CALL = ValueType(partial(_tool, ("arguments", "after", "times")), _map_tool)
FORBIDDEN_CALL = ValueType(partial(_tool, ("arguments", "before")), _map_tool)
TOOLS_IN_ORDER = ValueType(
    _tools_in_order, lambda tools, edits: [*map(edits.label, tools)], is_list=True
)
