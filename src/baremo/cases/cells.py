"""Lists and mappings, whether a file holds them as such or written out in one cell."""

from typing import Any

from baremo.formats.literals import plain_copy, unpacked
from baremo.formats.rows import Row
from baremo.formats.values import as_text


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
    return dict(plain_copy(value))
