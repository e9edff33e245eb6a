"""The ways to write checks in a case file: as a list, in one cell, or in columns of their own."""

import difflib
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from baremo.cases.fields import CHECK_NAMES
from baremo.checks.registry import CHECK_TYPES
from baremo.checks.values import FLAG, TEXT
from baremo.domain.cases import Check, Matching, StrictCheck
from baremo.domain.errors import InputError
from baremo.formats.literals import as_texts, texts_of, unpacked, unpacked_texts
from baremo.formats.rows import Headers, Row
from baremo.formats.values import as_text

_NAMES = Headers(CHECK_NAMES)
_NEXT_CHECK = re.compile(r"[;,|](?= ?([\w .-]{1,30}?)(:|[;,|]|$))")
_QUOTES = ('""', "''", "“”")
# `[a, b]` or `"a", "b"`: as one text, no answer would hold it, and `not_contains` could not fail.
_SEEMS_A_LIST = re.compile(r"""\[[^\[\]]*,[^\[\]]*\]|["'“].*?["'”] *[,;|] *["'“].*""")
PLAIN = "plain"
_SHAPE = "Write the checks as a list, each like 'contains: text'."


def checks_of(row: Row) -> tuple[Check, ...]:
    """The checks under `checks`, in columns of their own, and in another tool's expected tools."""
    written = list(_under_checks(row, row.cells["checks"])) if row.cells.get("checks") else []
    written += [(name, _column(row, name)) for name in CHECK_NAMES if name in row.cells]
    tools = unpacked(row.cells.get("expected_tools") or [])
    for tool in tools if isinstance(tools, list) else re.split("[,;|]", as_text(tools)):
        written.append(("calls_tool", tool.get("name") if isinstance(tool, dict) else tool))
    checks = [check for name, value in written for check in _checks(row, name, value)]
    words = texts_of(row.cells.get("check_matching"))
    if words and len(words) != len(checks):
        raise row.error(
            "'check_matching' does not have one word for each check.",
            f"List them in the checks' order, with '{PLAIN}' for a check of your own.",
        )
    return tuple(map(partial(_with_matching, row), checks, words) if words else checks)


def _with_matching(row: Row, check: Check, word: str) -> Check:
    allowed = CHECK_TYPES[check.kind].matchings
    if word not in (PLAIN, *allowed):
        raise row.error(
            f"'check_matching' has a word that does not suit '{check.kind}'.",
            f"Write {' or '.join((PLAIN, *allowed))}.",
        )
    return check if word == PLAIN else StrictCheck(check.kind, check.value, Matching(word))


def _column(row: Row, name: str) -> Any:
    value = row.cells[name]
    if not _takes_texts(name) or not isinstance(value, str):
        return value
    texts = as_texts(_one_or_several(row, name, value))
    return [line.strip() for text in texts for line in text.split("\n") if line.strip()]


def _under_checks(row: Row, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, str) and value.startswith(("[", "{", "- ")):
        value = unpacked(value)
        if isinstance(value, str):
            from baremo.formats.yaml_text import parse_yaml

            value = parse_yaml(value, f"{row.place}, under 'checks'")[0]
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, Check):
            yield item.kind, item
        elif isinstance(item, dict):
            yield from item.items()
        elif isinstance(item, str):
            yield from _checks_in_cell(row, item)
        else:
            raise row.error("a check has no name.", _SHAPE)


def _checks_in_cell(row: Row, cell: str) -> Iterator[tuple[str, Any]]:
    """`contains: a; not_contains: b`, on one line or several."""
    lines = _NEXT_CHECK.sub(lambda sign: "\n" if _starts_a_check(sign) else sign[0], cell)
    for line in filter(str.strip, lines.split("\n")):
        name, colon, value = (part.strip() for part in line.partition(":"))
        yield name, _value_in_cell(row, name, value) if colon else None


def _starts_a_check(sign: re.Match[str]) -> bool:
    """Whether a check's name follows. A misspelt one counts, so that it is refused later."""
    name, is_before_colon = sign[1], sign[2] == ":"
    if _NAMES.known(name):
        return True
    return is_before_colon and bool(_NAMES.nearest(name))


def _value_in_cell(row: Row, name: str, written: str) -> Any:
    if _takes_texts(name) and isinstance(texts := _one_or_several(row, name, written), list):
        return texts
    return written[1:-1] if len(written) > 1 and written[0] + written[-1] in _QUOTES else written


def _one_or_several(row: Row, name: str, written: str) -> Any:
    """The texts of a JSON list, or else the one text."""
    if (texts := unpacked_texts(written)) is written and _SEEMS_A_LIST.fullmatch(written):
        raise row.error(
            f"it is not clear whether '{name}' has one text or several.",
            'Write it as a list, with each text in double quotes: ["a", "b"] or ["a, b"].',
        )
    return texts


def _takes_texts(name: str) -> bool:
    kind = _NAMES.known(name)
    return kind is not None and CHECK_TYPES[kind].value is TEXT


def _checks(row: Row, name: str, value: Any) -> list[Check]:
    """One check for each value that is written under the name."""
    if isinstance(value, Check):  # made from another tool's assertion
        return [value]
    kind = _kind(row, name)
    value_type = CHECK_TYPES[kind].value
    try:
        if value_type is FLAG:
            return [Check(kind)] if FLAG.read(kind, value) else []
        values = value if isinstance(value, list) and not value_type.is_list else [value]
        if not values or any(item is None or not as_text(item).strip() for item in values):
            raise InputError(f"the check '{kind}' has no value.", f"Write it as '{kind}: value'.")
        return [Check(kind, value_type.read(kind, item)) for item in values]
    except InputError as error:
        column = f"under '{row.header(name)}', " if row.header(name) != name else ""
        raise row.error(column + error.cause, error.remedy) from None


def _kind(row: Row, name: str) -> str:
    if known := _NAMES.known(name):
        return known
    near = difflib.get_close_matches(name[:40], CHECK_TYPES, n=1)
    shown = f"'{name}'" if re.fullmatch(r"[A-Za-z_-]{1,30}", name) else "one of the checks"
    raise row.error(
        f"{shown} is not a known check." + (f" Did you mean '{near[0]}'?" if near else ""),
        f"{_SHAPE} They are: {', '.join(CHECK_TYPES)}.",
    )
