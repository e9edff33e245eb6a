"""The [variants.NAME] tables, each of which overrides some keys of [target]."""

import re
from typing import Any

from baremo.config.target import TargetConfig
from baremo.domain.errors import ConfigError
from baremo.domain.runs import BASE

_NAME = re.compile(r"\w[\w.-]{0,39}")
# Half of one model's prices, or of one login, means nothing with half of another.
_REPLACED_WHOLE = ("prices", "usage", "auth")
_LOGINS = {"auth", "api_key_env"}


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


def refuse_only_relabelled(
    name: str, target: TargetConfig | None, variant: TargetConfig | None
) -> None:
    """The target's own answers would be recommended at another model's prices."""
    if target is None or variant is None or target.kind != variant.kind:
        return
    changed = {key for key, value in variant if value != getattr(target, key)} - {"prices", "usage"}
    labels = {"tracks"} if target.kind == "chat" else {"tracks", "model"}
    if changed and changed <= labels:
        keys = " and ".join(f"`{key}`" for key in sorted(changed))
        raise ConfigError(
            f"[variants.{name}] would be asked just as [target] is: for kind {target.kind}, "
            f"nothing under {keys} is sent to the bot.",
            "Override what is sent, such as `body`, `vars`, `command` or `system_prompt`.",
        )


def _variant(target: dict[str, Any], table: Any) -> Any:
    if not isinstance(table, dict) or table.get("kind", target.get("kind")) != target.get("kind"):
        return table
    dropped = {key for key, value in table.items() if key in target and value in ({}, "")}
    replaced = {key for key in _REPLACED_WHOLE if key in table}
    if table.keys() & _LOGINS:
        replaced |= _LOGINS
    if "headers" in table and _server(target | table) != _server(target):
        replaced.add("headers")
    inherited = {key: value for key, value in target.items() if key not in replaced}
    if isinstance(old := inherited.get("headers"), dict) and isinstance(table.get("headers"), dict):
        own = {name.lower() for name in table["headers"]}
        inherited["headers"] = {name: old[name] for name in old if name.lower() not in own}
    return {key: value for key, value in _merged(inherited, table).items() if key not in dropped}


def _server(table: dict[str, Any]) -> str:
    return "/".join(str(table.get("url")).split("/")[:3])


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
