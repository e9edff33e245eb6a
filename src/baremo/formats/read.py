"""The way in: any file of rows, read by its suffix."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from baremo.domain.errors import InputError
from baremo.formats import limits
from baremo.formats.conflicts import refuse_conflict
from baremo.formats.delimited import delimited_rows
from baremo.formats.items import Item, document_rows
from baremo.formats.json_text import is_too_deep, json_lines, parse_json
from baremo.formats.rows import Aliases, Headers, Row
from baremo.formats.text import read_text

SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm")
YAML = (".yaml", ".yml")
JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (*SHEETS, *YAML, ".json", *JSON_LINES)
FORMATS = "YAML, JSON, JSONL, CSV, TSV or xlsx"

__all__ = ["FORMATS", "SHEETS", "SUFFIXES", "YAML", "Row", "read_documents", "read_rows"]


def read_rows(path: Path, aliases: Aliases | None = None, *, where: str = "") -> Iterator[Row]:
    """The rows of a file. A sheet's cells are all texts; see `tables.values` for the rest.

    `aliases` maps a column's name to its other spellings, the indispensable column first. Those
    headers come back under that name, and mark the header's row under any titles. `where` is
    what messages call the file.
    """
    where, headers, suffix = where or str(path), Headers(aliases), path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        from baremo.formats.workbook import workbook_rows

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
        from baremo.formats.yaml_text import parse_yaml

        documents = parse_yaml(text, where)
        if "*" in text and is_too_deep(documents):
            raise limits.too_deep(where)
        return [(where, document) for document in documents]
    first, _, rest = text.strip().partition("\n")
    one_a_line = first.startswith("{") and first.rstrip().endswith("}") and rest.startswith("{")
    if one_a_line or (suffix in JSON_LINES and first.strip() not in ("[", "{")):
        return list(json_lines(text, where))
    return [(where, parse_json(text, where))]


def _text_of(path: Path, where: str) -> str:
    text = read_text(path, where)
    if not text.strip():
        raise InputError(f"{where} is empty.", "Save it again, or delete it.")
    if text.lstrip().startswith("```"):
        raise InputError(f"{where} starts with a Markdown code fence.", "Delete the ``` lines.")
    refuse_conflict(text, where, has_free_lines=path.suffix.lower() in SHEETS)
    return unicodedata.normalize("NFC", text)
