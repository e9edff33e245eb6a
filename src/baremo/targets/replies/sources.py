"""The ids of what a reply retrieved. A path that finds nothing is not an empty retrieval."""

from collections.abc import Iterator
from typing import Any

from baremo.domain.source_ids import source_id
from baremo.formats.json_values import ABSENT, well_formed
from baremo.formats.paths import find, follow, steps


def read_sources(documents: list[Any], path: str) -> tuple[str, ...] | None:
    """The distinct ids at a path, in order, or None if they cannot all be read.

    A path that ends in `?` may find nothing, in the reply or in some of a list's items.
    """
    found = [value for document in documents if _is_given(value := find(document, path))]
    values = list(_leaves(found))
    if path.endswith("?"):
        values = [value for value in values if value not in (None, "")]
    elif not found or any(_lacks_an_id(document, path) for document in documents):
        return None
    ids = [well_formed(source) for source in map(source_id, values) if source]
    return tuple(dict.fromkeys(ids)) if len(ids) == len(values) else None


def _lacks_an_id(document: Any, path: str) -> bool:
    """A path skips the items that lack its field, which would flatter the precision."""
    way = steps(path)
    to_items = max((at for at, step in enumerate(way, 1) if step == "*"), default=len(way) - 1)
    items = follow(document, way[:to_items])
    if not isinstance(items, list):
        return False
    return any(follow([item], way[to_items:]) is ABSENT for item in _leaves(items))


def _is_given(value: Any) -> bool:
    return value is not ABSENT and value is not None


def _leaves(items: list[Any]) -> Iterator[Any]:
    for item in items:
        yield from _leaves(item) if isinstance(item, list) else [item]
