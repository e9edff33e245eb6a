"""Loose reading of JSON values: a field of the wrong type is a field that is not there."""

import re
from typing import Any

from baremo.formats.json_text import parse_lenient
from baremo.stages.ingest.calls import Record
from baremo.stages.ingest.limits import WRAPPINGS

_CONTROL_CODES = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f]")


def embedded_json(value: Any) -> Any:
    """The object or list that a string holds, however often it was encoded; else the value."""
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
        try:
            return parse_lenient(value)
        except ValueError:
            pass
    return value


def as_record(value: Any) -> Record:
    if isinstance(value, str):
        value = embedded_json(value)
    return value if isinstance(value, dict) else {}


def as_records(value: Any) -> list[Record]:
    value = embedded_json(value)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def clean_text(value: Any) -> str | None:
    """The text without a terminal's colours and control codes; None if that leaves nothing."""
    if not isinstance(value, str):
        return None
    if not value.isprintable():
        value = _CONTROL_CODES.sub("", value)
    return value if value and not value.isspace() else None


def as_id(value: Any) -> str | None:
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if type(value) in (int, float) else None


def first(record: Record, *names: str) -> Any:
    for name in names:
        if name in record and (value := record[name]) is not None and value != "":
            return value
    return None


def at(value: Any, path: str) -> Any:
    """What a dotted path leads to. A name may hold dots, and a number indexes a list."""
    steps = path.split(".")
    while steps:
        value = embedded_json(value)
        if isinstance(value, dict):
            taken = next((n for n in range(len(steps), 0, -1) if ".".join(steps[:n]) in value), 0)
            if not taken:
                return None
            value, steps = value[".".join(steps[:taken])], steps[taken:]
        elif isinstance(value, list):
            try:
                value, steps = value[int(steps[0])], steps[1:]
            except (ValueError, IndexError):
                return None
        else:
            return None
    return value
