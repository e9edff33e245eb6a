"""Finds the list of cases in a JSON or YAML document, and refuses cases kept outside it."""

from collections.abc import Collection, Iterator
from typing import Any

from baremo.cases.fields import HEADERS, is_remark, quoted_name
from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.formats.rows import Row, plain_name

_WRAPPERS = ("cases", "casos", "goldens", "testcases", "samples", "examples", "rows", "data")
_LISTS_OF_TEXTS = ("expected", "criteria", "tags")


def unwrapped(where: str, document: Any) -> Any:
    """The list in `{"cases": [...]}`, or the case in OpenAI's `{"item": {...}}`."""
    if not isinstance(document, dict):
        return document
    wrapped = _wrapped_lists(document)
    if any(HEADERS.known(key) == "input" for key in document if key not in wrapped):
        for key in wrapped:
            if key in ("cases", "casos") and any(map(_is_case, _mappings(document[key]))):
                raise InputError(
                    f"{where}: it is one case, and its {quoted_name(key)} holds more cases.",
                    "Put them all in one list.",
                )
        return document
    if isinstance(document.get("item"), dict) and len(document) == 1:
        return document["item"]
    if not wrapped:
        return document
    refuse_outside(where, document, read=wrapped[:1])
    report_unread(where, document, read=wrapped[:1])
    return document[wrapped[0]]


def refuse_outside(where: str, document: dict[str, Any], read: Collection[str]) -> None:
    """Refuses cases, and the fields of a case, under any key but those that are `read`."""
    wrapped = _wrapped_lists(document)
    for key, value in document.items():
        if key in read or (is_remark(key) and isinstance(value, dict)):
            continue
        if key in wrapped or _holds_cases(value):
            raise InputError(
                f"{where}: {quoted_name(key)} is outside the list of cases, "
                "and holds more of them.",
                "Move them into that list, or into a file of their own.",
            )
        if HEADERS.known(key) not in (None, "id", "tags"):
            raise InputError(
                f"{where}: {quoted_name(key)} is outside the list of cases.",
                "Write it in each case that it applies to.",
            )


def report_unread(where: str, document: dict[str, Any], read: Collection[str]) -> None:
    for key, value in document.items():
        if key not in read and isinstance(value, list | dict):
            notice(f"{where}: {quoted_name(key)} is outside the list of cases, so it is not read.")


def refuse_swallowed(row: Row) -> None:
    """Refuses a YAML case that is indented too far, and so became an item of the list above."""
    for name, value in row.cells.items():
        is_of_texts = name in _LISTS_OF_TEXTS or is_remark(name)
        for item in value if isinstance(value, list) else ():
            # A passage of context may well be a question with its answer.
            is_case = hasattr(item, "line") and (
                _is_case(item) if is_of_texts else name == "context" and "input" in item
            )
            if is_case:
                raise row.error(
                    f"the case on line {item.line} is inside this one's '{name}'.",
                    "Indent it as the other cases are.",
                )


def is_reused(value: Any) -> bool:
    """Whether it is, or holds, a YAML mapping that an alias repeats elsewhere."""
    return any(getattr(mapping, "is_aliased", False) for mapping in _mappings(value))


def _wrapped_lists(document: dict[str, Any]) -> list[str]:
    """The keys that hold the list of cases: those with a usual name, or else any that does."""
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    return [key for key in lists if plain_name(key) in _WRAPPERS] or [
        key
        for key, items in lists.items()
        if HEADERS.known(key) in (None, "input") and "vars" not in document
        if items and all(isinstance(item, dict) and _is_case(item) for item in items)
    ]


def _holds_cases(value: Any) -> bool:
    """Whether a value seems to hold cases. One that is there for YAML aliases does not."""
    items = value if isinstance(value, list) and not is_reused(value) else []
    if any(isinstance(item, dict) or str(item).endswith("?") for item in items):
        return True
    return any(
        _is_case(mapping) and not getattr(mapping, "is_aliased", False)
        for mapping in _mappings(value)
    )


def _mappings(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list) and not getattr(value, "is_aliased", False):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _mappings(inner)


def _is_case(item: dict[str, Any]) -> bool:
    """Whether it has variables or an input. A count such as `{"questions": 40}` is no input."""
    return "vars" in item or any(
        HEADERS.known(key) == "input" and isinstance(value, str | list)
        for key, value in item.items()
    )
