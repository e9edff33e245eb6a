"""The ways to write checks in a case file: as a list, in one cell, or in columns of their own."""

import difflib
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from baremo.cases.fields import CHECK_NAMES
from baremo.checks.registry import CHECK_TYPES, type_of
from baremo.checks.values import FLAG, TEXT
from baremo.domain.cases import Check, Matching, StrictCheck
from baremo.domain.errors import InputError
from baremo.formats.literals import as_texts, plain_copy, texts_of, unpacked, unpacked_texts
from baremo.formats.rows import Headers, Row
from baremo.formats.values import as_text, number_or_text

_NAMES = Headers(CHECK_NAMES)
_NEXT_CHECK = re.compile(r"[;,|](?= ?([\w .-]{1,60}?)(:|[;,|]|$))")
_QUOTES = ('""', "''", "“”")
# `[a, b]` or `"a", "b"`: as one text, no answer would hold it, and `not_contains` could not fail.
_SEEMS_A_LIST = re.compile(r"""\[[^\[\]]*,[^\[\]]*\]|["'“].*?["'”] *[,;|] *["'“].*""")
_WORDS = {"true": True, "false": False, "verdadero": True, "falso": False, "null": None}
PLAIN = "plain"
_SHAPE = "Write the checks as a list, each like 'contains: text'."


def checks_of(row: Row) -> tuple[Check, ...]:
    """The checks under `checks`, in columns of their own, and in another tool's expected tools."""
    written = list(_under_checks(row, _NAMES))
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


def listed_checks(row: Row, own: tuple[str, ...]) -> list[Any]:
    """What the row has under `checks`, as a list in which the user's `own` checks are read."""
    names = _names_with(own)
    listed: list[Any] = []
    for name, value in _under_checks(row, names):
        kind = _kind(row, name, own)
        if kind in own and not isinstance(value, Check):
            value = Check(kind, plain_copy(value))
        listed.append(value if isinstance(value, Check) else {name: value})
    return listed


def own_value(row: Row, name: str, cell: str) -> Any:
    """An own check's value in a sheet, where all is text, as YAML would have given it."""
    if (value := unpacked(cell)) is not cell:
        return value
    if _SEEMS_A_LIST.fullmatch(cell) or cell.startswith("{"):
        raise row.error(
            f"the value of '{name}' looks like a list or a mapping, and is not JSON.",
            'Write it as ["a", "b"] or {"a": 1}. If it is one text, put it in double quotes.',
        )
    if (text := _unquoted(cell)) != cell:
        return text
    return _WORDS.get(cell.casefold(), number_or_text(cell)) if cell else None


@cache
def _names_with(own: tuple[str, ...]) -> Headers:
    return Headers(CHECK_NAMES | dict.fromkeys(own, ()))


def _with_matching(row: Row, check: Check, word: str) -> Check:
    allowed = type_of(check.kind).matchings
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


def _under_checks(row: Row, names: Headers) -> Iterator[tuple[str, Any]]:
    value = row.cells.get("checks") or []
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
            yield from _checks_in_cell(row, item, names)
        else:
            raise row.error("a check has no name.", _SHAPE)


def _checks_in_cell(row: Row, cell: str, names: Headers) -> Iterator[tuple[str, Any]]:
    """`contains: a; not_contains: b`, on one line or several."""
    lines = _NEXT_CHECK.sub(lambda sign: "\n" if _starts_a_check(sign, names) else sign[0], cell)
    for line in filter(str.strip, lines.split("\n")):
        name, colon, value = (part.strip() for part in line.partition(":"))
        is_own = names.known(name) and not _NAMES.known(name)
        yield name, (own_value if is_own else _value_in_cell)(row, name, value) if colon else None


def _starts_a_check(sign: re.Match[str], names: Headers) -> bool:
    """Whether a check's name follows. A misspelt one counts, so that it is refused later."""
    name, is_before_colon = sign[1], sign[2] == ":"
    if names.known(name):
        return True
    return is_before_colon and bool(names.nearest(name))


def _value_in_cell(row: Row, name: str, written: str) -> Any:
    if _takes_texts(name) and isinstance(texts := _one_or_several(row, name, written), list):
        return texts
    return _unquoted(written)


def _unquoted(written: str) -> str:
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


def _kind(row: Row, name: str, own: tuple[str, ...] = ()) -> str:
    if known := _names_with(own).known(name):
        return known
    kinds = [*CHECK_TYPES, *own]
    near = difflib.get_close_matches(name[:60], kinds, n=1)
    shown = f"'{name}'" if re.fullmatch(r"[A-Za-z_-]{1,30}", name) else "one of the checks"
    raise row.error(
        f"{shown} is not a known check." + (f" Did you mean '{near[0]}'?" if near else ""),
        f"{_SHAPE} They are: {', '.join(kinds)}. Name one of your own under [checks] in "
        "baremo.toml.",
    )
