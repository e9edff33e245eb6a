"""Lists and mappings, whether a file holds them as such or written out in one cell."""

import ast
import re
import warnings
from typing import Any

from baremo.domain.errors import InputError
from baremo.formats.json_text import parse_json
from baremo.formats.rows import Row
from baremo.formats.values import as_text

_LONGEST_LITERAL = 200_000
_STRING = r"""(?:'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")"""
_PYTHON_TEXTS = re.compile(rf"\[\s*+(?:{_STRING}\s*+,\s*+)*+{_STRING}\s*+\]")


def unpacked(value: Any) -> Any:
    """The list or mapping that a text spells in JSON, or as pandas prints a list of texts."""
    if not isinstance(value, str) or not value.startswith(("[", "{")):
        return value
    try:
        return parse_json(value, "")
    except InputError:
        return _python_texts(value)


def _python_texts(text: str) -> Any:
    if len(text) > _LONGEST_LITERAL or not _PYTHON_TEXTS.fullmatch(text):
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            return [item.encode().decode() for item in ast.literal_eval(text)]
    except (SyntaxError, ValueError):
        return text


def listed(value: Any) -> Any:
    """The texts that one text lists, or else the value as it is."""
    items = unpacked(value)
    return items if isinstance(items, list) and all(isinstance(i, str) for i in items) else value


def texts_of(value: Any) -> tuple[str, ...]:
    return each_text(listed(value))


def each_text(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    return tuple(as_text(item) for item in items if item not in (None, ""))


def from_sheet(row: Row) -> Row:
    """A reference that spells a list becomes one, since a sheet has no other way to hold it."""
    for name in ("expected", "expected_output"):
        if name in row.cells:
            row.cells[name] = listed(row.cells[name])
    return row


def mapping_of(row: Row, name: str) -> dict[str, Any]:
    value = unpacked(row.cells.get(name) or {})
    if not isinstance(value, dict):
        raise row.error(
            f"'{name}' is not a set of names and values.", 'Write it as {"name": "value"}.'
        )
    return dict(_plain(value))


def _plain(value: Any) -> Any:
    """A copy in plain types, which shares nothing with the other uses of a YAML alias."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value
