"""Checks as they are written, refused now if they could not be run or could never fail."""

import difflib
import re
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

from baremo.cases.cells import each_text, listed, mapping_of, texts_of, unpacked
from baremo.cases.fields import CHECK_NAMES
from baremo.cases.words import flag_of
from baremo.domain.cases import Check, CheckKind, Matching, StrictCheck
from baremo.formats.rows import Headers, Row
from baremo.formats.values import as_number, as_text

_NAMES = Headers(CHECK_NAMES)
_NEXT_CHECK = re.compile(r"[;,|](?= ?([\w .-]{1,30}?)(:|[;,|]|$))")
_QUOTES = ('""', "''", "“”")
# `[a, b]` or `"a", "b"`: as one text, no answer would hold it, and `not_contains` could not fail.
_SEEMS_A_LIST = re.compile(r"""\[[^\[\]]*,[^\[\]]*\]|["'“].*?["'”] *[,;|] *["'“].*""")
_TAKE_TEXTS = (CheckKind.CONTAINS, CheckKind.NOT_CONTAINS)
PLAIN = "plain"
_MATCHINGS: dict[CheckKind, tuple[Matching, ...]] = {
    **dict.fromkeys(_TAKE_TEXTS, (Matching.EXACT, Matching.IGNORE_CASE)),
    CheckKind.REGEX: (Matching.JAVASCRIPT,),
}
_SHAPE = "Write the checks as a list, each like 'contains: text'."


def checks_of(row: Row) -> tuple[Check, ...]:
    """Those under `checks`, those in columns of their own, and another tool's expected tools."""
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
    return tuple(map(partial(_matched, row), checks, words) if words else checks)


def _matched(row: Row, check: Check, word: str) -> Check:
    allowed = _MATCHINGS.get(check.kind, ())
    if word not in (PLAIN, *allowed):
        raise row.error(
            f"'check_matching' has a word that does not suit '{check.kind}'.",
            f"Write {' or '.join((PLAIN, *allowed))}.",
        )
    return check if word == PLAIN else StrictCheck(check.kind, check.value, Matching(word))


def _column(row: Row, name: str) -> Any:
    value = row.cells[name]
    if name not in _TAKE_TEXTS or not isinstance(value, str):
        return value
    texts = each_text(_listed(row, name, value))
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
            yield from _typed(row, item)
        else:
            raise row.error("a check has no name.", _SHAPE)


def _typed(row: Row, cell: str) -> Iterator[tuple[str, Any]]:
    """`contains: a; not_contains: b`, on one line or several."""
    lines = _NEXT_CHECK.sub(lambda sign: "\n" if _starts_a_check(sign) else sign[0], cell)
    for line in filter(str.strip, lines.split("\n")):
        name, colon, value = (part.strip() for part in line.partition(":"))
        yield name, _typed_value(row, name, value) if colon else None


def _starts_a_check(sign: re.Match[str]) -> bool:
    """A misspelt one too, so that it is refused and does not become part of the text before it."""
    name, is_before_colon = sign[1], sign[2] == ":"
    if _NAMES.known(name):
        return True
    return is_before_colon and bool(_NAMES.nearest(name))


def _typed_value(row: Row, name: str, written: str) -> Any:
    if _NAMES.known(name) in _TAKE_TEXTS and isinstance(texts := _listed(row, name, written), list):
        return texts
    return written[1:-1] if len(written) > 1 and written[0] + written[-1] in _QUOTES else written


def _listed(row: Row, name: str, written: str) -> Any:
    """The texts of a JSON list, or else the one text."""
    if (texts := listed(written)) is written and _SEEMS_A_LIST.fullmatch(written):
        raise row.error(
            f"it is not clear whether '{name}' has one text or several.",
            'Write it as a list, with each text in double quotes: ["a", "b"] or ["a, b"].',
        )
    return texts


def _checks(row: Row, name: str, value: Any) -> list[Check]:
    if isinstance(value, Check):  # made from another tool's assertion
        return [value]
    kind = _kind(row, name)
    if kind in (CheckKind.IS_JSON, CheckKind.NO_PERSONAL_DATA):
        return [Check(kind)] if value is None or flag_of(row, kind, value) else []
    values = value if isinstance(value, list) else [value]
    if not values or any(item is None or not as_text(item).strip() for item in values):
        raise row.error(f"the check '{kind}' has no value.", f"Write it as '{kind}: value'.")
    return [Check(kind, _value(row, kind, item)) for item in values]


def _kind(row: Row, name: str) -> CheckKind:
    if known := _NAMES.known(name):
        return CheckKind(known)
    near = difflib.get_close_matches(name[:40], list(CheckKind), n=1)
    shown = f"'{name}'" if re.fullmatch(r"[A-Za-z_-]{1,30}", name) else "one of the checks"
    raise row.error(
        f"{shown} is not a known check." + (f" Did you mean '{near[0]}'?" if near else ""),
        f"{_SHAPE} They are: {', '.join(CheckKind)}.",
    )


def _value(row: Row, kind: CheckKind, value: Any) -> Any:
    if kind is CheckKind.MAX_SECONDS:
        seconds = as_number(value)
        if seconds is None or seconds <= 0:
            raise row.error(
                "'max_seconds' is not clearly a number above 0.", "Write it like 2, 2.5 or 2,5."
            )
        return seconds
    if kind in (CheckKind.CALLS_TOOL, CheckKind.NOT_CALLS_TOOL):
        return _tool(row, kind, unpacked(value))
    if isinstance(value, dict | list):
        raise row.error(f"the check '{kind}' takes a text.", "Put the text in quotes.")
    if kind is CheckKind.REGEX and (problem := regex_problem(as_text(value))):
        raise row.error(
            f"the regex is not valid ({problem}).",
            "Mend it, or use 'contains' for plain text. The syntax is that of Python's re.",
        )
    return as_text(value)


def _tool(row: Row, kind: CheckKind, value: Any) -> Any:
    name = value.get("name") if isinstance(value, dict) else value
    extra = isinstance(value, dict) and set(value) - {"name", "arguments"}
    if extra or not isinstance(name, str) or not re.fullmatch(r"[^,;|{}\[\]()\n]+", name):
        raise row.error(
            f"the check '{kind}' does not name one tool.",
            'Write the name, or {"name": "refund", "arguments": {"order": "12"}}.',
        )
    arguments = mapping_of(Row(row.place, value), "arguments") if isinstance(value, dict) else {}
    return {"name": name.strip(), "arguments": arguments} if arguments else name.strip()


def regex_problem(pattern: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except re.error as error:
        return error.msg
    except (RecursionError, OverflowError, ValueError):
        return "too large or too deeply nested"
    return None
