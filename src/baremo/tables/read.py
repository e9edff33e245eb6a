import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from baremo.domain.errors import InputError
from baremo.tables import limits
from baremo.tables.delimited import delimited_rows
from baremo.tables.encoding import read_text
from baremo.tables.json_text import is_too_deep, json_lines, parse_json
from baremo.tables.rows import Aliases, Headers, Row

SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm")
YAML = (".yaml", ".yml")
JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (*SHEETS, *YAML, ".json", *JSON_LINES)
FORMATS = "YAML, JSON, JSONL, CSV, TSV or xlsx"

Item = tuple[str, Any]

__all__ = ["FORMATS", "SHEETS", "SUFFIXES", "YAML", "Row", "read_rows"]


def read_rows(path: Path, aliases: Aliases | None = None, *, where: str = "") -> Iterator[Row]:
    """The rows of a file. A sheet's cells are all texts; see `tables.values` for the rest.

    `aliases` maps a column's name to its other spellings, the indispensable column first. Those
    headers come back under that name, and mark the header's row under any titles. `where` is
    what messages call the file.
    """
    where, headers, suffix = where or str(path), Headers(aliases), path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        from baremo.tables.workbook import workbook_rows

        yield from workbook_rows(path, where, headers)
    elif suffix in SHEETS:
        yield from delimited_rows(where, _text_of(path, where), headers)
    else:
        for place, document in read_documents(path, where):
            yield from document_rows(place, document, headers)


def read_documents(path: Path, where: str) -> list[Item]:
    """The top-level values of a JSON, JSONL or YAML file, each with its place."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{where} is not a kind of file that is read.", f"Save it as {FORMATS}.")
    text = _text_of(path, where)
    if suffix in YAML:
        from baremo.tables.yaml_text import parse_yaml

        documents = parse_yaml(text, where)
        if "*" in text and is_too_deep(documents):
            raise limits.too_deep(where)
        return [(where, document) for document in documents]
    first, _, rest = text.strip().partition("\n")
    one_a_line = first.startswith("{") and first.rstrip().endswith("}") and rest.startswith("{")
    if one_a_line or (suffix in JSON_LINES and first.strip() not in ("[", "{")):
        return list(json_lines(text, where))
    return [(where, parse_json(text, where))]


def document_rows(where: str, document: Any, headers: Headers) -> Iterator[Row]:
    """Rows from a list of them, one alone, or one list for each column."""
    if _is_columns(document, headers):
        document = _transposed(where, document)
    for place, item in items_of(where, document):
        if not isinstance(item, dict):
            raise InputError(
                f"{place}: it is not a set of keys and values.",
                f"Write each item with its keys, such as '{headers.main or 'input'}'.",
            )
        yield headers.named(place, item.items())


def items_of(where: str, document: Any) -> Iterator[Item]:
    is_list = isinstance(document, list)
    for number, item in enumerate(document if is_list else [document], 1):
        if line := getattr(item, "line", 0):
            yield f"{where}, line {line}", item
        elif item is not None:
            yield f"{where}, item {number}" if is_list else where, item


def _text_of(path: Path, where: str) -> str:
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{where} is empty.", "Save it again, or delete it.")
    if text.lstrip().startswith("```"):
        raise InputError(f"{where} starts with a Markdown code fence.", "Delete the ``` lines.")
    return unicodedata.normalize("NFC", text)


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
