"""Reads a case's lists of document ids, as people type them and as pandas writes them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from baremo.cases.fields import HEADERS, quoted_name, value_error
from baremo.config.settings import Config
from baremo.config.target import ReplyConfig
from baremo.domain.cases import Case
from baremo.domain.metrics import RETRIEVAL, RETRIEVAL_RECALL
from baremo.domain.progress import notice
from baremo.domain.source_ids import source_id
from baremo.formats.literals import printed_list, unpacked
from baremo.formats.rows import Row
from baremo.privacy.placeholders import PLACEHOLDER

_FIELDS = ("expected_sources", "retrieved_sources")
_IN_BRACKETS = re.compile(r"\[([^\[\]]*)\]")


def ids_in(row: Row, field: str) -> tuple[str, ...] | None:
    """The distinct ids of a field, in order. None if it is blank, which `[]` is not."""
    value = row.cells.get(field, "")
    if value == "":
        return None
    items = _items(value.strip()) if isinstance(value, str) else value
    if not isinstance(items, list):
        items = [items]
    if any(isinstance(item, dict | list | bool) for item in items):
        raise value_error(row, field, "is not a list of ids", 'Write it as ["tarifas.md", 12].')
    return tuple(dict.fromkeys(filter(None, map(source_id, items))))


def _items(text: str) -> Any:
    if not isinstance(spelt := unpacked(text), str):
        return spelt
    if printed := printed_list(text):
        return printed
    if (inside := _IN_BRACKETS.fullmatch(text)) and not PLACEHOLDER.fullmatch(text):
        text = inside[1]
    # Only one separator cuts, so that `a, b.pdf; c.pdf` is two ids.
    separator = re.escape(next((sign for sign in "\n;|" if sign in text), ","))
    if "://" in text and "\n" not in text:
        separator += r"(?=\s|\w+://|$)"
    return [item.strip().rstrip(",;") for item in re.split(separator, text)]


def source_columns(row: Row) -> dict[str, Any]:
    """The row's lists of ids, under their headers as written."""
    return {row.header(name): row.cells[name] for name in _FIELDS if name in row.cells}


def with_columns_as_variables(case: Case, columns: dict[str, Any], config: Config) -> Case:
    """Until a project turns retrieval on, a column such as Ragas's is a variable too.

    Earlier releases read it so, and the case keeps its fingerprint and what its target is sent.
    """
    if columns.keys() <= set(_FIELDS) or _has_metric(config) or _has_path(config):
        return case
    return replace(case, vars=columns | case.vars, sources_in_vars=True)


def report_unread_sources(rows: Iterable[tuple[str, Iterable[str]]], config: Config) -> None:
    """Tells of each list of ids that cannot fail a case, given each row's place and headers."""
    places: dict[str, str] = {}
    for place, headers in rows:
        for header in headers:
            places.setdefault(header, place)
    for header, place in places.items():
        if why := _why_unread(header, config):
            notice(f"{place}: {quoted_name(header)} {why}.")


def _why_unread(header: str, config: Config) -> str | None:
    is_recorded = config.target is not None and config.target.kind == "recorded"
    if HEADERS.known(header) == "retrieved_sources":
        return None if is_recorded else "is read only by a `recorded` target"
    if _has_metric(config):
        return None
    path = "" if is_recorded or _has_path(config) else "`sources` to [target] and "
    return f"decides no case. To check it, add {path}{RETRIEVAL_RECALL} to [metrics]"


def _has_metric(config: Config) -> bool:
    return not RETRIEVAL.keys().isdisjoint(config.metrics)


def _has_path(config: Config) -> bool:
    return isinstance(config.target, ReplyConfig) and config.target.sources is not None
