"""Tool calls and their results, in OpenAI's and Anthropic's shapes or as plain records."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from baremo.domain.answers import ToolCall
from baremo.providers.shapes import arguments_of
from baremo.targets.documents import as_text, parse, storable, well_formed
from baremo.targets.paths import nodes

_NAME = ("name", "tool", "tool_name", "toolName", "function")
_ARGUMENTS = ("arguments", "args", "input", "parameters", "params", "tool_input")
_RESULT = ("result", "output", "response", "observation")
_CALL_ID = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "id")
_DEEPEST = 8
_NO_CALL = ("text", "output_text", "thinking", "redacted_thinking", "reasoning", "message", "image")


class UnknownShape(Exception):
    """Something that may be a call cannot be read, so no tool check can be trusted."""


def read_tool_calls(value: Any) -> tuple[ToolCall, ...]:
    calls: list[ToolCall] = []
    positions: dict[str, int] = {}
    for record in _records(value):
        call_id = str(_first(record, _CALL_ID))
        if not _is_result(record):
            positions[call_id] = len(calls)
            calls.append(_call(record))
        elif (at := positions.get(call_id)) is not None:
            calls[at] = replace(calls[at], result=_result(record, ("content", *_RESULT)))
        elif _first(record, _NAME):
            calls.append(_call(record))
        else:
            raise UnknownShape
    return tuple(calls)


def path_of_calls(documents: list[Any]) -> str | None:
    """Where a reply holds something that looks like a tool call."""
    for document in documents:
        for path, value in nodes(document):
            items = value if isinstance(value, list) else [value]
            if any(map(_looks_like_call, items)):
                return path
    return None


def _records(value: Any) -> Iterator[dict[str, Any]]:
    if not value:
        return
    if isinstance(value, list):
        for item in value:
            yield from _records(item)
    elif isinstance(value, str):
        if value.lstrip().startswith(("[", "{")):
            yield from _records(parse(value))
        elif any(map(str.isspace, value)) or "," in value or "(" in value:
            raise UnknownShape
        else:
            yield {"name": value}
    elif not isinstance(value, dict):
        raise UnknownShape
    elif "role" in value and not _is_result(value) and not _looks_like_call(value):
        yield from _in_message(value)
    elif value.get("type") not in _NO_CALL:
        yield value


def _in_message(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for key, value in message.items():
        yield from _records(value) if key in ("tool_calls", "function_call") else _nested(value)


def _nested(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """The calls and results in a message's blocks or parts, however its provider wraps them."""
    if isinstance(value, dict) and (
        _looks_like_call(value) or str(value.get("type")).endswith(("tool_use", "tool_result"))
    ):
        yield value
    elif isinstance(value, dict | list) and depth < _DEEPEST:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _nested(inner, depth + 1)


def _is_result(record: dict[str, Any]) -> bool:
    kind = str(record.get("type"))
    return record.get("role") == "tool" or kind.endswith(("_result", "-result", "_call_output"))


def _call(record: dict[str, Any]) -> ToolCall:
    function = record["function"] if isinstance(record.get("function"), dict) else record
    # The tools that OpenAI runs itself have no name but their type, such as web_search_call.
    built_in = re.fullmatch(r"(?!function_|tool_|custom_|mcp_)(\w+)_call", str(record.get("type")))
    name = _first(function, _NAME) or (built_in and built_in[1])
    if not isinstance(name, str) or not name:
        raise UnknownShape
    arguments = arguments_of(_first(function, _ARGUMENTS))
    return ToolCall(well_formed(name), storable(arguments), _result(record, _RESULT))


def _result(record: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    result = _first(record, keys)
    return None if result is None else as_text(result)


def _first(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _looks_like_call(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    function = value["function"] if isinstance(value.get("function"), dict) else value
    return isinstance(_first(function, _NAME), str) and any(key in function for key in _ARGUMENTS)
