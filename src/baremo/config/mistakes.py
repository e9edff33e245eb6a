"""Explains a config's errors, with their lines. It quotes no value, since one may be a secret."""

import difflib
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from baremo.config.settings import Config
from baremo.config.target import KINDS
from baremo.domain.errors import ConfigError


def explain(error: ValidationError, path: Path, text: str) -> ConfigError:
    problems: dict[tuple[str, ...], str] = {}
    # Every variant inherits a mistake in [target], which is reported once.
    in_target = any(details["loc"][:1] == ("target",) for details in error.errors())
    for details in error.errors():
        if in_target and details["loc"][:1] == ("variants",):
            continue
        keys = _written_keys(details)
        line = _line_of(keys, text)
        place = f"{path}, line {line}" if line else str(path)
        problems.setdefault(keys, f"{place}: {_problem(details, keys, text)}")
    return ConfigError(
        "\n".join(problems.values()),
        "baremo's docs/reference/configuration.md has every key.",
    )


def _written_keys(details: ErrorDetails) -> tuple[str, ...]:
    """The error's place, without the names that pydantic gives to the branches of a union."""
    place = [str(key) for key in details["loc"]]
    known = known_keys()
    while len(place) > 1 and details["type"] != "extra_forbidden":
        if place[-1] in known or place[0] in ("metrics", "checks") or place[:-1] == ["variants"]:
            break
        place.pop()
    return tuple(place)


def _problem(details: ErrorDetails, keys: tuple[str, ...], text: str) -> str:
    name = ".".join(keys)
    if details["type"] == "extra_forbidden":
        return f"unknown key '{name}'.{_suggestion(keys, text)}"
    if details["type"] == "missing":
        return f"'{name}' is required."
    message = details["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if details["type"] == "model_type":
        message = "it should be a table"
    return f"'{name}': {message.rstrip('.')}." if name else f"{message.rstrip('.')}."


def _suggestion(keys: tuple[str, ...], text: str) -> str:
    table, key = keys[:-1], keys[-1]
    here = _keys_of(table, text)
    if near := difflib.get_close_matches(key, here, n=1):
        return f" Did you mean '{near[0]}'?"
    if key in Config.model_fields:
        return " It belongs at the top of the file, above every [table]."
    return f" The keys here are: {', '.join(here)}."


def _keys_of(table: tuple[str, ...], text: str) -> list[str]:
    sections: list[type[BaseModel]] = [Config]
    if table[:1] == ("target",):
        table, sections = table[1:], [KINDS[tomllib.loads(text)["target"]["kind"]]]
    elif table[:1] == ("variants",):
        written = tomllib.loads(text)
        kind = written["variants"][table[1]].get("kind", written["target"]["kind"])
        table, sections = table[2:], [KINDS[kind]]
    for key in table:
        fields = [_fields(section)[key] for section in sections if key in _fields(section)]
        sections = [inner for field in fields for inner in _sections_in(field)] or sections
    return list(dict.fromkeys(key for section in sections for key in _fields(section)))


def known_keys(section: type[BaseModel] = Config) -> set[str]:
    fields = _fields(section)
    inner = [inner for field in fields.values() for inner in _sections_in(field)]
    return set(fields).union(*map(known_keys, inner))


def _fields(section: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in section.model_fields.items()}


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if not get_args(annotation) and isinstance(annotation, type):
        if issubclass(annotation, BaseModel):
            yield annotation
        return
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _line_of(keys: tuple[str, ...], text: str) -> int | None:
    """The number of the line that matches the longest prefix of `keys`."""
    table: tuple[str, ...] = ()
    best: tuple[int, int | None] = (0, None)
    for number, line in enumerate(text.splitlines(), 1):
        if header := re.match(r"\s*\[+([^\]]+)\]", line):
            table = written = _split(header[1])
        elif assignment := re.match(r"\s*([\w.\"'-]+)\s*=", line):
            written = table + _split(assignment[1])
        else:
            continue
        shared = min(len(written), len(keys))
        if written[:shared] == keys[:shared] and shared > best[0]:
            best = (shared, number)
    return best[1]


def _split(dotted: str) -> tuple[str, ...]:
    return tuple(key.strip(" \"'") for key in dotted.split("."))
