"""Decides whether a column that is no field stands for one, is a slip, or is just extra."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

from baremo.cases.fields import (
    ALIASES,
    ALLOWED_SOURCES,
    CHECK_NAMES,
    HEADERS,
    INPUT_VARIABLES,
    OWN_FIELDS,
    SOURCES,
    critical_named,
    quoted_name,
    source_named,
)
from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.formats.literals import unpacked_texts
from baremo.formats.rows import Row, plain_name
from baremo.formats.values import as_text

_EXPECTED = ("expected", "expected_output")
_REFERENCES = (*_EXPECTED, "criteria", "assert")
# To lose one of these could give a false Go.
_DECISIVE = ("critical", "criteria", "checks", "assert", "repeats", *CHECK_NAMES)
_CRITICAL_STEM = re.compile("^crit(?!er)|critic")
_REFERENCE_STEMS = {"expected": "esperad|expected", "criteria": "criteri"}
_PLURAL_OR_NUMBER = re.compile(r"e?s?\d*$")
_RULE = re.compile("must|should|debe|deve|forbid|prohib|proib|^not(?![ae])|inclu|exclu|contain")
_FROM_OTHER_TOOLS = ("unsupported", "check_matching")


class _NearField(NamedTuple):
    """The known header that a name is nearest to, its field, and whether it is a typo of it."""

    spelling: str = ""
    field: str = ""
    is_typo: bool = False


def has_reference(fields: Collection[str]) -> bool:
    return any(field in fields for field in _REFERENCES)


def take_guessed_columns(where: str, rows: Sequence[Row]) -> list[str]:
    """Reads columns such as `truth` as the fields that their rows lack.

    Returns the header of a source column that turned out to mean something else.
    """
    names = dict.fromkeys(name for row in rows for name in row.cells)
    for name in [name for name in names if name not in ALIASES]:
        field = HEADERS.likely(name)
        # Where no row has an input, `choose_input` picks among all the variables.
        if field is None or (field == "input" and field not in names):
            continue
        filled = [row for row in rows if name in row.cells]
        rivals = _EXPECTED if field == "expected" else (field,)
        if any(rival in row.cells for row in filled for rival in rivals):
            continue
        if field == "source":
            _take_test_types(where, filled, name)
        else:
            _rename(filled, name, field)
    is_complete = any(has_reference(row.cells) for row in rows)
    return list(_set_aside_other_sources(rows)) if is_complete else []


def _rename(rows: Sequence[Row], name: str, field: str) -> None:
    for row in rows:
        value = row.cells.pop(name)
        row.cells[field] = unpacked_texts(value) if field == "expected" else value
        row.headers[field] = name


def _take_test_types(where: str, rows: Sequence[Row], name: str) -> None:
    """Teams have types of their own, so an unknown one is only reported.

    The column stays a variable too, since a case's variables are part of its fingerprint.
    """
    unknown: dict[str, None] = {}
    for row in rows:
        value = row.cells[f"vars.{name}"] = row.cells.pop(name)
        if source_named(value) or _is_mistyped_source(value):
            row.cells["source"], row.headers["source"] = value, name
        else:
            unknown[quoted_name(as_text(value), "value")] = None
    if unknown:
        notice(
            f"{where}: {quoted_name(name)} says {', '.join(list(unknown)[:5])}, which is read as "
            f"real. The sources are {ALLOWED_SOURCES}."
        )


def _set_aside_other_sources(rows: Sequence[Row]) -> Iterator[str]:
    """A `Fuente` column in which no value is a source says where the answers are found."""
    filled = [row for row in rows if "source" in row.cells]
    values = (row.cells["source"] for row in filled)
    if not any(source_named(value) or _is_mistyped_source(value) for value in values):
        for row in filled:
            if "tipo" not in plain_name(row.header("source")):
                row.cells["vars.source"] = row.cells.pop("source")
                yield row.header("source")


def _is_mistyped_source(value: Any) -> bool:
    plain = plain_name(as_text(value)[:100])
    return any(_edits(plain, near) == 1 for near in get_close_matches(plain, SOURCES, 1, 0.75))


def refuse_slip(row: Row, name: str, value: Any, others: Collection[str] = ()) -> None:
    """Refuses an unknown name that was meant as a field. `others` are the file's other fields."""
    if meant := meant_header(row, name, value, others):
        raise row.error(
            f"{quoted_name(name)} is not a field of a case. Did you mean '{meant}'?",
            f"Rename it; or, to keep it as a variable, put 'vars.' before its name. {_fields()}",
        )


def meant_header(row: Row, name: str, value: Any, others: Collection[str] = ()) -> str | None:
    """The known header for which a name is a slip. With no reference, more names are suspect."""
    plain, near = plain_name(name)[:100], _near_field(name)
    if plain in INPUT_VARIABLES:
        return None
    if near.is_typo and (near.field in _DECISIVE or near.field not in row.cells):
        return near.spelling
    if "assert" in plain:
        return "checks"
    is_complete = has_reference(row.cells) or has_reference(others)
    # `Criticidad: Alta` is a priority, but `Criticidad: Sí` is meant to decide the verdict.
    if _CRITICAL_STEM.search(plain) and (critical_named(value) or not is_complete):
        return "critical"
    if is_complete:
        return None
    by_stem = (field for field, stem in _REFERENCE_STEMS.items() if re.search(stem, plain))
    return near.spelling if near.field in _EXPECTED else next(by_stem, None)


@lru_cache(maxsize=1024)
def _near_field(name: str) -> _NearField:
    spelling = HEADERS.nearest(name)
    if not spelling or not (field := HEADERS.known(spelling)):
        return _NearField()
    written, meant = plain_name(name)[:100], plain_name(spelling)
    most_edits = 2 if len(meant) > 6 and field in (*_DECISIVE, *_EXPECTED) else 1
    is_typo = _edits(written, meant) <= most_edits
    if field in _DECISIVE:
        # Such as `must_contain_any`.
        is_typo |= field in CHECK_NAMES and bool(_RULE.search(written))
    else:
        is_other_form = _PLURAL_OR_NUMBER.sub("", written) == _PLURAL_OR_NUMBER.sub("", meant)
        is_typo &= len(meant) > 4 and field != "id" and not is_other_form
    return _NearField(spelling, field, is_typo)


def _edits(written: str, meant: str) -> int:
    """About how many letters were added, lost, changed or swapped."""
    blocks = SequenceMatcher(None, written, meant).get_matching_blocks()
    return max(len(written), len(meant)) - sum(block.size for block in blocks)


def refuse_rules(row: Row, unknown: Iterable[str]) -> None:
    """Refuses a name such as `forbidden`, which states a rule that nothing would check."""
    for name in unknown:
        if _RULE.search(plain_name(name)):
            raise unknown_field(row, name)


def unknown_field(row: Row, name: str) -> InputError:
    return row.error(
        f"{quoted_name(name)} is not a field of a case.",
        f"{_fields()} Values of your own go under 'vars' or 'notes'.",
    )


def _fields() -> str:
    return f"The fields are: {', '.join(f for f in OWN_FIELDS if f not in _FROM_OTHER_TOOLS)}."
