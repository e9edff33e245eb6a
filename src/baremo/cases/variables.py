"""Turns the columns that are not fields into variables, into the input, or into an error."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from baremo.cases.columns import refuse_slip, unknown_field
from baremo.cases.fields import (
    ALIASES,
    HEADERS,
    INPUT_VARIABLES,
    is_remark,
    mapping_of,
    quoted_name,
)
from baremo.cases.header_words import guessed_field
from baremo.domain.progress import notice
from baremo.formats.literals import unpacked
from baremo.formats.rows import Row, plain_name
from baremo.formats.values import as_text

_PREFIX = re.compile(r"vars?\.(?=.)", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][\w.-]{0,39}")
_DOCUMENT = re.compile(r"/|\.\w{2,4}$")


def gather_variables(row: Row, *, strict: bool, others: Collection[str] = ()) -> list[str]:
    """Moves the row's unknown cells into its `vars`, and returns the names that lacked `vars.`.

    With `strict`, such a name is an error in a row that has an input. `others` are the fields
    that the row's file has elsewhere.
    """
    unconfirmed = []
    variables = mapping_of(row, "vars")
    for name in [name for name in row.cells if name not in ALIASES]:
        if name.startswith("__"):
            continue
        value = row.cells.pop(name)
        if prefix := _PREFIX.match(name):
            variables[name[prefix.end() :]] = value
        elif is_remark(name):
            lift_critical(row, name, value)
        else:
            refuse_slip(row, name, value, others)
            if strict and "input" in row.cells:
                raise unknown_field(row, name)
            variables[name] = value
            unconfirmed.append(name)
    if not strict and _DOCUMENT.search(as_text(row.cells.get("source", ""))):
        # Sets for retrieval use `source` for the document that a question came from.
        variables["source"] = row.cells.pop("source")
        unconfirmed.append(row.header("source"))
    row.cells["vars"] = variables
    return unconfirmed


def choose_input(
    where: str,
    rows: Sequence[Row],
    *,
    must: bool,
    known: str | None = None,
    among: Collection[str] = (),
) -> str | None:
    """If no row has an input, makes one variable the input of all, and returns its name.

    The variable is the `known` one, one with a usual name, or the only one. Failing those, `must`
    takes the longest (of those `among`, if any), since promptfoo's tests have only variables.
    """
    if any("input" in row.cells for row in rows):
        return None
    names: list[str] = list(dict.fromkeys(name for row in rows for name in row.cells["vars"]))
    likely = [name for name in names if name == known]
    likely += [name for usual in INPUT_VARIABLES for name in names if plain_name(name) == usual]
    likely += [name for name in names if not must and guessed_field(name) == "input"]
    if likely:
        chosen = likely[0]
    elif len(names) == 1 and (must or _NAME.fullmatch(names[0])):
        chosen = names[0]
        if not must:
            notice(f"{where}: {quoted_name(chosen)} is read as the header of the inputs.")
    elif must and names:
        names = [name for name in names if name in among] or names
        chosen = max(names, key=lambda name: sum(_length(row, name) for row in rows))
        notice(
            f"{where}: the variable {quoted_name(chosen)} is read as the input, being the longest."
        )
    else:
        return None
    for row in rows:
        if row.cells["vars"].get(chosen) is not None:
            row.cells["input"] = row.cells["vars"].pop(chosen)
    return chosen


def _length(row: Row, name: str) -> int:
    return len(as_text(row.cells["vars"].get(name, "")))


def lift_critical(row: Row, name: str, metadata: Any) -> None:
    """Takes `critical` out of a case's metadata, where users of other tools keep it."""
    metadata = unpacked(metadata)
    for key, value in metadata.items() if isinstance(metadata, dict) else ():
        is_stated = HEADERS.known(key) == "critical" and value is not None
        if is_stated and row.cells.setdefault("critical", value) != value:
            raise row.error(f"'critical' is given twice, once under '{name}'.", "Keep one.")
