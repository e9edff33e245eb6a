"""Reading JSON that another program wrote: a field of the wrong type counts as absent."""

import math
import re
from contextlib import suppress
from typing import Any, Final

from baremo.formats.json_text import parse_lenient
from baremo.formats.limits import WRAPPINGS

JsonObject = dict[str, Any]

# No value at all, where None would be JSON's null.
ABSENT: Final = object()

_CONTROL_CODES = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f]")
_DEEPEST_STORED = 64


def json_in(content: str | bytes) -> Any:
    """The JSON value, or ABSENT. Its texts may hold half of a character: see `well_formed`."""
    try:
        return parse_lenient(content, keep_surrogates=True)
    except ValueError:
        return ABSENT


def as_object(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def first(record: JsonObject, *names: str) -> Any:
    """The first of these fields that is neither null nor an empty text."""
    for name in names:
        if name in record and (value := record[name]) is not None and value != "":
            return value
    return None


def as_id(value: Any) -> str | None:
    """A text or a number, as a text."""
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if type(value) in (int, float) else None


def clean_text(value: Any) -> str | None:
    """The text without a terminal's colours and control codes; None if that leaves nothing."""
    if not isinstance(value, str):
        return None
    if not value.isprintable():
        value = _CONTROL_CODES.sub("", value)
    return value if value and not value.isspace() else None


def embedded_json(value: Any) -> Any:
    """The object or list that a text holds, however often it was encoded; else the value."""
    if not isinstance(value, str):
        return value
    inner = value
    for _ in range(WRAPPINGS):
        if not isinstance(inner, str):
            return inner
        if not inner.lstrip().startswith(("{", "[", '"{', '"[', '"\\"')):
            break
        try:
            inner = parse_lenient(inner)
        except ValueError:
            break
    return value


def unquoted(value: Any) -> Any:
    """Like `embedded_json`, for a field in which plain text is JSON-encoded too."""
    value = embedded_json(value)
    if isinstance(value, str) and value.startswith('"'):
        with suppress(ValueError):
            return parse_lenient(value)
    return value


def as_record(value: Any) -> JsonObject:
    """Like `as_object`, for a log, which may hold the object as a text."""
    if isinstance(value, str):
        value = embedded_json(value)
    return value if isinstance(value, dict) else {}


def as_records(value: Any) -> list[JsonObject]:
    """The objects in a list, which a log may hold as a text."""
    return [item for item in as_list(embedded_json(value)) if isinstance(item, dict)]


def well_formed(text: str) -> str:
    """Joins the halves of a surrogate pair that a stream split, and replaces a lone one."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def storable(value: Any, depth: int = 0) -> Any:
    """The value without what strict JSON cannot hold."""
    if depth > _DEEPEST_STORED:
        return "…"
    if isinstance(value, dict):
        return {well_formed(str(key)): storable(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [storable(inner, depth + 1) for inner in value]
    if isinstance(value, int | float) and not (abs(value) < 2**63 and math.isfinite(value)):
        return str(value)
    return well_formed(value) if isinstance(value, str) else value
