"""The tools that a `chat` target offers, from a JSON or YAML file in any usual shape."""

import json
from typing import Any

import orjson

from baremo.domain.errors import ConfigError

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_REMEDY = 'It is a list such as [{"name": "...", "description": "...", "parameters": {...}}].'


def read_tools(text: str, file: str) -> list[dict[str, Any]]:
    """The file's tools, converted to OpenAI's shape."""
    written = _parsed(text, file)
    tools = written.get("tools") if isinstance(written, dict) else written
    if not isinstance(tools, list) or not tools:
        raise ConfigError(f"{file} holds no list of tools.", _REMEDY)
    return [_tool(tool, f"{file}: tool {number}") for number, tool in enumerate(tools, 1)]


def _parsed(text: str, file: str) -> Any:
    if file.lower().endswith((".yaml", ".yml")):
        return _from_yaml(text, file)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ConfigError(f"{file}, line {error.lineno}: {error.msg}.", _REMEDY) from None


def _from_yaml(text: str, file: str) -> Any:
    """Not the reader for cases, which would send `additionalProperties: no` as a text."""
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{file}, line {mark.line + 1}" if mark else file
        raise ConfigError(f"{place}: not valid YAML.", _REMEDY) from None


def _tool(written: Any, place: str) -> dict[str, Any]:
    function = written.get("function", written) if isinstance(written, dict) else None
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise ConfigError(f"{place} has no name.", _REMEDY)
    schemas = (function[key] for key in _SCHEMA_KEYS if key in function)
    kept = {key: function[key] for key in ("name", "description", "strict") if key in function}
    parameters = next(schemas, {"type": "object", "properties": {}})
    tool = {"type": "function", "function": {**kept, "parameters": parameters}}
    try:
        orjson.dumps(tool)
    except TypeError:
        raise ConfigError(
            f"{place} holds a key or a value that JSON cannot.",
            "In YAML, put quotes around keys that are numbers, or words such as on and no.",
        ) from None
    return tool
