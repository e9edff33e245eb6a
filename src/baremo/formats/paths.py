"""Dotted paths into JSON, for replies and for logs.

`a.0.b`, `a[0].b` and `$.a[0].b` are one path. `-1` is a list's last item, `*` is every item, and
`.` is the whole document. A field's own name may hold dots.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from baremo.formats.json_values import ABSENT, JsonObject, embedded_json

Steps = tuple[str, ...]
_DEEPEST_LISTED = 6


def find(document: Any, path: str) -> Any:
    """The value in a reply, or ABSENT. A name after a list is looked up in each of its items."""
    return _follow(document, steps(path), logged=False)


def at(record: JsonObject, path: str) -> Any:
    """The value in a log's record, or None. The path goes on through JSON held as a text."""
    for way in _readings(path):
        if (value := _follow(record, way, logged=True)) is not ABSENT:
            return value
    return None


def follow(document: Any, way: Steps) -> Any:
    """Like `find`, for a part of a path's `steps`."""
    return _follow(document, way, logged=False)


@lru_cache(maxsize=1024)
def steps(path: str) -> Steps:
    """The names and indexes of a path. A final `?` marks it as optional, and is not a step."""
    written = re.sub(r"^\$(?=[.\[]|$)", "", path.removesuffix("?"))
    return tuple(step for step in re.split(r"[.\[\]]", written) if step)


def fields(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Every field with its path; of a list, only the first item."""
    if depth < _DEEPEST_LISTED and isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            place = f"{path}.{key}" if path else str(key)
            yield place, inner
            yield from fields(inner, place, depth + 1)


def _follow(value: Any, way: Steps, *, logged: bool) -> Any:
    while way:
        if logged:
            value = embedded_json(value)
        if isinstance(value, dict):
            for name, rest in _names(way):
                if name in value:
                    value, way = value[name], rest
                    break
            else:
                return ABSENT
        elif not isinstance(value, list):
            return ABSENT
        elif way[0].removeprefix("-").isdecimal():
            index, way = int(way[0]), way[1:]
            value = value[index] if -len(value) <= index < len(value) else ABSENT
        else:
            return _follow_in_each(value, way, logged=logged)
    return value


def _follow_in_each(items: list[Any], way: Steps, *, logged: bool) -> Any:
    if way[0] == "*":
        way = way[1:]
    elif logged:  # a log mixes shapes, and a list here means that the record is of another
        return ABSENT
    found = [inner for item in items if (inner := _follow(item, way, logged=logged)) is not ABSENT]
    return found if found or not items else ABSENT


@lru_cache(maxsize=1024)
def _readings(path: str) -> tuple[Steps, ...]:
    """First with `[`, `$` and `?` as part of the names, as in a column "¿Qué dijo?"."""
    return tuple(dict.fromkeys([tuple(path.split(".")), steps(path)]))


@lru_cache(maxsize=1024)
def _names(way: Steps) -> tuple[tuple[str, Steps], ...]:
    """Each field name that the steps may start with, the longest first, and what is then left."""
    return tuple((".".join(way[:count]), way[count:]) for count in range(len(way), 0, -1))
