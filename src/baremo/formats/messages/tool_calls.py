"""Tool calls and their results, in any provider's shape or as plain records."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from baremo.domain.answers import UNREADABLE, ToolCall
from baremo.formats.json_values import (
    JsonObject,
    as_list,
    as_object,
    json_in,
    storable,
    well_formed,
)
from baremo.formats.messages.content import text_of

_NAME = ("name", "tool", "tool_name", "toolName", "function")
_ARGUMENTS = ("arguments", "args", "input", "parameters", "params", "tool_input")
_RESULT = ("result", "output", "response", "observation")
_CALL_ID = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "id")
_DEEPEST = 8
_OTHER_TYPES = (
    "text",
    "output_text",
    "thinking",
    "redacted_thinking",
    "reasoning",
    "message",
    "image",
)


class UnknownShape(Exception):
    """Something that may be a call cannot be read, so no tool check can be trusted."""


def read_tool_calls(value: Any) -> tuple[ToolCall, ...]:
    """The calls in a list, a message or a record, each with its result if that is there too."""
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


def listed_calls(message: JsonObject) -> list[JsonObject]:
    """The calls in a message of OpenAI's, as written. `function_call` is the older form, of one."""
    listed, older = as_list(message.get("tool_calls")), message.get("function_call")
    return [as_object(call) for call in listed] or ([{"function": older}] if older else [])


def arguments_of(written: object) -> JsonObject:
    """A call's arguments, which come as an object or as its JSON text."""
    if not written:
        return {}
    try:  # json, not orjson, which would round an account number of twenty digits
        arguments = json.loads(written, strict=False) if isinstance(written, str) else written
    except (ValueError, RecursionError):
        arguments = None
    return arguments if isinstance(arguments, dict) else {UNREADABLE: written}


def looks_like_call(value: Any) -> bool:
    """Whether it is a record with a name and arguments."""
    if not isinstance(value, dict):
        return False
    function = _function_in(value)
    return isinstance(_first(function, _NAME), str) and any(key in function for key in _ARGUMENTS)


def _records(value: Any) -> Iterator[JsonObject]:
    """Each call and result. A bare word is a tool's name."""
    if not value:
        return
    if isinstance(value, list):
        for item in value:
            yield from _records(item)
    elif isinstance(value, str):
        if value.lstrip().startswith(("[", "{")):
            yield from _records(json_in(value))
        elif any(map(str.isspace, value)) or "," in value or "(" in value:
            raise UnknownShape
        else:
            yield {"name": value}
    elif not isinstance(value, dict):
        raise UnknownShape
    elif "role" in value and not _is_result(value) and not looks_like_call(value):
        yield from _in_message(value)
    elif value.get("type") not in _OTHER_TYPES:
        yield value


def _in_message(message: JsonObject) -> Iterator[JsonObject]:
    for key, value in message.items():
        yield from _records(value) if key in ("tool_calls", "function_call") else _nested(value)


def _nested(value: Any, depth: int = 0) -> Iterator[JsonObject]:
    """The calls and results in a message's blocks or parts, however its provider wraps them."""
    if isinstance(value, dict) and (
        looks_like_call(value) or str(value.get("type")).endswith(("tool_use", "tool_result"))
    ):
        yield value
    elif isinstance(value, dict | list) and depth < _DEEPEST:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _nested(inner, depth + 1)


def _is_result(record: JsonObject) -> bool:
    kind = str(record.get("type"))
    return record.get("role") == "tool" or kind.endswith(("_result", "-result", "_call_output"))


def _call(record: JsonObject) -> ToolCall:
    function = _function_in(record)
    # The tools that OpenAI runs itself have no name but their type, such as web_search_call.
    built_in = re.fullmatch(r"(?!function_|tool_|custom_|mcp_)(\w+)_call", str(record.get("type")))
    name = _first(function, _NAME) or (built_in and built_in[1])
    if not isinstance(name, str) or not name:
        raise UnknownShape
    arguments = arguments_of(_first(function, _ARGUMENTS))
    return ToolCall(well_formed(name), storable(arguments), _result(record, _RESULT))


def _result(record: JsonObject, keys: tuple[str, ...]) -> str | None:
    result = _first(record, keys)
    return None if result is None else text_of(result)


def _first(record: JsonObject, keys: tuple[str, ...]) -> Any:
    """An empty text counts, since a tool may return one."""
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _function_in(record: JsonObject) -> JsonObject:
    """OpenAI nests a call's name and arguments under `function`."""
    return record["function"] if isinstance(record.get("function"), dict) else record
