"""The [variants.NAME] tables, each of which overrides some keys of [target]."""

import re
from typing import Any

from baremo.domain.runs import BASE

_NAME = re.compile(r"\w[\w.-]{0,39}")
# Half of one model's prices, or of one login, means nothing with half of another.
_REPLACED_WHOLE = ("prices", "usage", "auth")


def merged_variants(target: Any, variants: dict[str, Any]) -> dict[str, Any]:
    """Each variant as a whole [target] table. One of another kind inherits nothing."""
    if variants and not isinstance(target, dict):
        raise ValueError("[variants] override the keys of [target], and there is no such table")
    for name in variants:
        if name.casefold() == BASE:
            raise ValueError(f"'{BASE}' is the name of [target] itself; rename that variant")
        if not _NAME.fullmatch(name):
            raise ValueError("a variant's name is up to 40 letters, digits, dots and hyphens")
    return {name: _variant(target, table) for name, table in variants.items()}


def _variant(target: dict[str, Any], table: Any) -> Any:
    if not isinstance(table, dict) or table.get("kind", target.get("kind")) != target.get("kind"):
        return table
    return _merged(target, table) | {key: table[key] for key in _REPLACED_WHOLE if key in table}


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
