"""Rows from the lists and mappings of a JSON or YAML document."""

from collections.abc import Iterator
from typing import Any

from baremo.domain.errors import InputError
from baremo.formats.rows import Headers, Row

Item = tuple[str, Any]


def document_rows(where: str, document: Any, headers: Headers) -> Iterator[Row]:
    """Rows from a list of them, one alone, or one list for each column."""
    if _is_columns(document, headers):
        document = _transposed(where, document)
    return (item_row(place, item, headers) for place, item in items_of(where, document))


def item_row(place: str, item: Any, headers: Headers) -> Row:
    if not isinstance(item, dict):
        raise InputError(
            f"{place}: it is not a set of keys and values.",
            f"Write each item with its keys, such as '{headers.main or 'input'}'.",
        )
    return headers.named(place, item.items())


def items_of(where: str, document: Any) -> Iterator[Item]:
    is_list = isinstance(document, list)
    for number, item in enumerate(document if is_list else [document], 1):
        if line := getattr(item, "line", 0):
            yield f"{where}, line {line}", item
        elif item is not None:
            yield f"{where}, item {number}" if is_list else where, item


def _is_columns(document: Any, headers: Headers) -> bool:
    if not isinstance(document, dict):
        return False
    main = [value for key, value in document.items() if headers.known(key) == headers.main]
    return (
        bool(main)
        and all(isinstance(column, list) for column in document.values())
        and not any(isinstance(cell, dict) for cell in main[0])
    )


def _transposed(where: str, columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    if len({len(column) for column in columns.values()}) > 1:
        raise InputError(
            f"{where}: its columns are lists of different lengths.",
            "Give each column one value for each row; null stands for an empty one.",
        )
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
