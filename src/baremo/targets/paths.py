"""Dotted paths into a reply, and what to suggest when one finds nothing."""

import difflib
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any, Final

ABSENT: Final = object()
_MOST_FIELDS = 20
_DEEPEST = 6


@cache
def steps(path: str) -> tuple[str, ...]:
    """`a.0.b`, `a[0].b` and `$.a[0].b` are one path, and `.` is the whole reply."""
    written = re.sub(r"^\$(?=[.\[]|$)", "", path.removesuffix("?"))
    return tuple(step for step in re.split(r"[.\[\]]", written) if step)


def find(document: Any, path: str) -> Any:
    """The value at `path`, or ABSENT. A name after a list is looked up in each item."""
    return follow(document, steps(path))


def follow(value: Any, way: tuple[str, ...]) -> Any:
    for position, step in enumerate(way):
        if isinstance(value, dict):
            value = value.get(step, ABSENT)
        elif not isinstance(value, list):
            return ABSENT
        elif step.removeprefix("-").isdecimal():
            value = value[int(step)] if -len(value) <= int(step) < len(value) else ABSENT
        else:
            rest = way[position + (step == "*") :]
            found = [inner for item in value if (inner := follow(item, rest)) is not ABSENT]
            return found if found or not value else ABSENT
    return value


def nodes(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Every field with its path; of a list, only the first item."""
    if depth < _DEEPEST and isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            place = f"{path}.{key}" if path else str(key)
            yield place, inner
            yield from nodes(inner, place, depth + 1)


def field_names(documents: list[Any]) -> list[str]:
    leaves = (
        path
        for document in documents
        for path, value in nodes(document)
        if not (value and isinstance(value, dict | list))
    )
    return list(islice(dict.fromkeys(leaves), _MOST_FIELDS))


def likely_path(
    documents: list[Any], written: str, usual: tuple[str, ...], fits: Callable[[Any], bool]
) -> str | None:
    """The fitting field whose name is nearest to the written one, or else is a usual one."""
    fields = {p: value for document in documents for p, value in nodes(document) if fits(value)}
    names = {path: path.rpartition(".")[2].lower() for path in fields}
    last = "".join(steps(written)[-1:]).lower()
    wanted = [*difflib.get_close_matches(last, list(names.values()), n=1, cutoff=0.8), *usual]
    return next((path for name in wanted for path in fields if names[path] == name), None)
