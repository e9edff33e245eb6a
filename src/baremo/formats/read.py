"""Reads the rows of any file that a person keeps: a sheet, YAML, JSON or JSONL."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from baremo.domain.errors import InputError
from baremo.formats.conflicts import refuse_conflict
from baremo.formats.delimited import delimited_rows
from baremo.formats.json_text import parse_json, parse_json_lines
from baremo.formats.rows import Aliases, Headers, Row
from baremo.formats.text import read_text

WORKBOOKS = (".xlsx", ".xlsm")
SHEETS = (".csv", ".tsv", *WORKBOOKS)
YAML = (".yaml", ".yml")
JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (*SHEETS, *YAML, ".json", *JSON_LINES)
FORMATS = "YAML, JSON, JSONL, CSV, TSV or xlsx"

# A value of a YAML or JSON file, after the place that messages give for it.
Item = tuple[str, Any]


def read_rows(
    path: Path, aliases: Aliases | Headers | None = None, *, where: str = ""
) -> Iterator[Row]:
    """The rows of a file, read by its suffix. A sheet's cells are all texts.

    `aliases` maps a column's name to its other spellings, the indispensable column first. Those
    headers come back under that name, and show which row is the header. `where` is what messages
    call the file.
    """
    where, suffix = where or str(path), path.suffix.lower()
    headers = aliases if isinstance(aliases, Headers) else Headers(aliases)
    if suffix in WORKBOOKS:
        from baremo.formats.workbook import workbook_rows

        yield from workbook_rows(path, where, headers)
    elif suffix in SHEETS:
        yield from delimited_rows(where, _checked_text(path, where), headers)
    else:
        for place, document in read_documents(path, where):
            yield from document_rows(place, document, headers)


def read_documents(path: Path, where: str) -> list[Item]:
    """The top-level values of a JSON, JSONL or YAML file."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{where} is not a kind of file that is read.", f"Save it as {FORMATS}.")
    text = _checked_text(path, where)
    if suffix in YAML:
        from baremo.formats.yaml_text import parse_yaml

        return [(where, document) for document in parse_yaml(text, where)]
    first, _, rest = text.strip().partition("\n")
    one_a_line = first.startswith("{") and first.rstrip().endswith("}") and rest.startswith("{")
    if one_a_line or (suffix in JSON_LINES and first.strip() not in ("[", "{")):
        return list(parse_json_lines(text, where))
    return [(where, parse_json(text, where))]


def document_rows(where: str, document: Any, headers: Headers) -> Iterator[Row]:
    """The rows of a document that is a list of mappings, one mapping, or a list per column."""
    if _is_by_column(document, headers):
        document = _transposed(where, document)
    return (item_row(place, item, headers) for place, item in document_items(where, document))


def document_items(where: str, document: Any) -> Iterator[Item]:
    """The items of a list, or else the document itself. Nulls are left out."""
    is_list = isinstance(document, list)
    for number, item in enumerate(document if is_list else [document], 1):
        if line := getattr(item, "line", 0):
            yield f"{where}, line {line}", item
        elif item is not None:
            yield f"{where}, item {number}" if is_list else where, item


def item_row(place: str, item: Any, headers: Headers) -> Row:
    if not isinstance(item, dict):
        raise InputError(
            f"{place}: it is not a set of keys and values.",
            f"Write each item with its keys, such as '{headers.main or 'input'}'.",
        )
    return headers.named(place, item.items())


def _checked_text(path: Path, where: str) -> str:
    text = read_text(path, where)
    if not text.strip():
        raise InputError(f"{where} is empty.", "Save it again, or delete it.")
    if text.lstrip().startswith("```"):
        raise InputError(f"{where} starts with a Markdown code fence.", "Delete the ``` lines.")
    refuse_conflict(text, where, needs_both_markers=path.suffix.lower() in SHEETS)
    return unicodedata.normalize("NFC", text)


def _is_by_column(document: Any, headers: Headers) -> bool:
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
