"""JSON and text as targets send them, made safe to store and to send on."""

import json
import math
import re
from typing import Any

import orjson

from baremo.targets.paths import ABSENT

_TEXT_BLOCKS = ("text", "output_text")
_NOT_SAID = re.compile(r"tool|thinking|reasoning|function_call|^step-start$")


def parse(content: str | bytes) -> Any:
    """The JSON value, or ABSENT."""
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        pass
    try:
        return json.loads(content, strict=False)  # NaN, a BOM, half of a surrogate pair
    except (ValueError, RecursionError):
        return ABSENT


def well_formed(text: str) -> str:
    """Joins the halves of a surrogate pair that a stream split, and replaces a lone one."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def storable(value: Any, depth: int = 0) -> Any:
    """The value without what strict JSON cannot hold."""
    if depth > 64:
        return "…"
    if isinstance(value, dict):
        return {well_formed(str(key)): storable(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [storable(inner, depth + 1) for inner in value]
    if isinstance(value, int | float) and not (abs(value) < 2**63 and math.isfinite(value)):
        return str(value)
    return well_formed(value) if isinstance(value, str) else value


def as_text(value: Any) -> str:
    """A text as it is, content blocks as their text, and anything else as JSON."""
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, list) and value and all(map(_is_block, value)):
        return well_formed(
            "".join(block["text"] for block in value if block["type"] in _TEXT_BLOCKS)
        )
    return orjson.dumps(storable(value)).decode()


def _is_block(value: Any) -> bool:
    kind = value.get("type") if isinstance(value, dict) else None
    if kind in _TEXT_BLOCKS:
        return isinstance(value.get("text"), str)
    return isinstance(kind, str) and bool(_NOT_SAID.search(kind))
