"""JSON: read strictly where a person wrote it, and leniently where a program did."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from baremo.domain.errors import InputError
from baremo.formats import limits
from baremo.formats.values import number_or_text

_JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class _RepeatedKey(Exception):
    pass


def parse_lenient(content: bytes | str, *, keep_surrogates: bool = False) -> Any:
    """JSON from a log or a reply. Raises ValueError.

    It accepts what programs write beside the standard: raw control characters, NaN (read as null)
    and half of a surrogate pair (read as `?`, unless it is kept to be joined with its other half).
    """
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg or "recursion" in error.msg:
            raise ValueError("nested too deep") from None
    try:
        value = json.loads(content, strict=False, parse_constant=lambda _: None)
        if keep_surrogates:
            return value
        return orjson.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise ValueError("nested too deep") from None


def parse_json(text: str, where: str, first_line: int = 1) -> Any:
    """JSON that a person wrote: a repeated key is an error, and numbers keep their spelling."""
    place = f"{where}, line {first_line}" if "\n" not in text.strip() else where
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{where}, line {first_line + error.lineno - 1}: this is not valid JSON "
            f"({error.msg.removesuffix(' at')}, column {error.colno}).",
            "JSON takes straight double quotes, no comments, and no comma after the last item.",
        ) from None
    except _RepeatedKey as key:
        raise InputError(f"{place}: the key '{key}' is given twice.", "Keep one.") from None
    except RecursionError:
        raise limits.too_deep(place) from None
    if text.count("[") + text.count("{") > limits.NESTING and is_too_deep(value):
        raise limits.too_deep(place)
    if _SURROGATE_ESCAPE.search(text):
        _refuse_half_characters(value, place)
    return value


def parse_json_lines(text: str, where: str) -> Iterator[tuple[str, Any]]:
    """The place and the value of each line that is not blank."""
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > limits.LINE_CHARACTERS:
            raise limits.too_long(f"{where}, line {number}")
        if line.strip():
            yield f"{where}, line {number}", parse_json(line.lstrip("\ufeff"), where, number)


def is_too_deep(value: Any, deepest: int = limits.NESTING) -> bool:
    level = [value]
    for _ in range(deepest + 1):
        inner = (item.values() if isinstance(item, dict) else item for item in _containers(level))
        if not (level := [item for items in inner for item in items]):
            return False
    return True


def _containers(values: list[Any]) -> Iterator[Any]:
    return (value for value in values if isinstance(value, dict | list))


def _refuse_half_characters(value: Any, place: str) -> None:
    try:
        json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise InputError(
            f"{place}: a \\u escape is half of a character (a lone surrogate).", "Remove it."
        ) from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value: dict[str, Any] = {}
    for key, item in pairs:
        if key in value:
            raise _RepeatedKey(ascii(key[:40])[1:-1])
        value[key] = item
    return value


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_float=number_or_text,
    parse_int=number_or_text,
    # pandas writes an empty cell as NaN.
    parse_constant=lambda name: None if name == "NaN" else name,
    strict=False,
)


def without_json_escapes(text: str) -> str:
    """Any JSON in the text as it would be read, with a space for each line break and tab."""
    return _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", text)
