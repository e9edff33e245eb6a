"""The cases of one file, ours or another tool's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baremo.cases.cells import from_sheet
from baremo.cases.fields import ALIASES, HEADERS
from baremo.cases.files import shown_path
from baremo.cases.parse import parse_case
from baremo.cases.promptfoo import Converter, are_tests, with_defaults
from baremo.cases.references import SCHEME, References, is_reference
from baremo.cases.variables import choose_input, gather_variables, shown
from baremo.domain.cases import Case
from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.tables import limits
from baremo.tables.items import document_rows, item_row, items_of
from baremo.tables.read import SHEETS, YAML, read_documents, read_rows
from baremo.tables.rows import Headers, Row, plain_name

_WRAPPERS = ("cases", "casos", "goldens", "testcases", "samples", "examples", "rows", "data")
_CONFIG_KEYS = dict.fromkeys(("tests", "defaultTest", "scenarios"), ())
_MOST_INCLUDES = 1_000
_MOST_CASES = 200_000


class IncludedInCircle(InputError):
    pass


@dataclass(frozen=True, slots=True)
class Placed:
    place: str
    case: Case


class CaseFile:
    def __init__(self, path: Path, references: References, *, judged: bool) -> None:
        self._path = path
        self._where = shown_path(path, references.root)
        self._references = references
        self._converter = Converter(references, path.parent, judged, templates={})
        self._includes = 0
        self._lost_tests = False

    def cases(self) -> list[Placed]:
        rows = list(self._bounded(self._rows(self._path, depth=0)))
        if are_tests(rows):
            rows = list(self._bounded(self._converted(rows)))
        else:
            rows = self._with_variables([row for row in rows if row.cells])
        self._references.followed.discard(self._path.resolve())
        if self._lost_tests and not rows:
            raise InputError(
                f"{self._where}: the tests that it refers to cannot be read.",
                "Mend the file:// path, which starts from this file's folder.",
            )
        if not rows and self._path.suffix.lower() in SHEETS:
            notice(f"{self._where} has no cases under its first row.")
        for row in rows if self._lost_tests else ():
            row.cells["unsupported"] = [*row.cells.get("unsupported", ()), SCHEME]
        return [Placed(row.place, parse_case(row)) for row in rows]

    def _with_variables(self, rows: list[Row]) -> list[Row]:
        # YAML is written by hand, so an unknown key is a mistake; the rest are exports too.
        strict = self._path.suffix.lower() in YAML
        unconfirmed = {name: None for row in rows for name in gather_variables(row, strict=strict)}
        unconfirmed.pop(choose_input(self._where, rows, must=False) or "", None)
        if rows and not any("input" in row.cells for row in rows):
            raise InputError(
                f"{rows[0].place}: no column or key holds the cases' input.",
                "Name it 'input', 'question' or 'Pregunta', in a header above the cases.",
            )
        if unconfirmed:
            notice(
                f"{self._where}: not a field, so read as a variable: "
                f"{', '.join(map(shown, unconfirmed))}. Put 'vars.' before a name to confirm it."
            )
        return rows

    def _converted(self, tests: list[Row]) -> Iterator[Row]:
        alike: dict[object, list[Row]] = {}
        is_sheet = self._path.suffix.lower() in SHEETS
        for test in tests:
            self._converter.prepare(test)
            gather_variables(test, strict=False)
            for row in self._converter.rows(test):
                names = ("input" in row.cells, *sorted(row.cells["vars"]))
                alike.setdefault(is_sheet or names, []).append(row)
                yield row
        for group in alike.values():
            choose_input(group[0].place, group, must=True)

    def _rows(self, path: Path, depth: int) -> Iterator[Row]:
        where = shown_path(path, self._references.root)
        if path.suffix.lower() in SHEETS:
            yield from map(from_sheet, read_rows(path, ALIASES, where=where))
            return
        for place, document in read_documents(path, where):
            if isinstance(document, dict) and ("tests" in document or "scenarios" in document):
                yield from self._config_rows(place, document, path.parent, depth)
            else:
                yield from document_rows(place, _unwrapped(place, document), HEADERS)

    def _config_rows(
        self, where: str, config: dict[str, Any], folder: Path, depth: int
    ) -> Iterator[Row]:
        _refuse_fields_outside(where, config, _wrapped_lists(config))
        _refuse_misspelt_keys(where, config)
        templates = config.get("assertionTemplates")
        for name, template in templates.items() if isinstance(templates, dict) else ():
            if isinstance(template, dict) and "type" in template:
                self._converter.templates[name] = template
        defaults = list(self._tests(where, config.get("defaultTest"), folder, depth))
        default = defaults[0] if defaults else Row(where, {})
        for test in self._tests(where, config.get("tests"), folder, depth):
            yield with_defaults(test, default)
        for scenario in self._tests(where, config.get("scenarios"), folder, depth):
            tests = list(self._tests(where, scenario.cells.get("tests"), folder, depth))
            for setting in self._tests(where, scenario.cells.get("config") or {}, folder, depth):
                for test in tests:
                    yield with_defaults(with_defaults(test, setting), default)

    def _tests(self, where: str, written: Any, folder: Path, depth: int) -> Iterator[Row]:
        for place, item in items_of(where, written):
            if isinstance(item, dict) and is_reference(item.get("path")):
                item = item["path"]
            if not isinstance(item, str):
                yield item_row(place, item, HEADERS)
                continue
            paths = self._references.files(place, folder, item)
            self._lost_tests |= not paths
            self._references.as_tests.update(paths)
            for path in paths:
                self._includes += 1
                if path == self._path or depth > limits.NESTING or self._includes > _MOST_INCLUDES:
                    raise IncludedInCircle(
                        f"{place}: files include each other in a circle, or more than "
                        f"{_MOST_INCLUDES:,} times.",
                        "Refer to each file of tests once.",
                    )
                yield from self._rows(path, depth + 1)

    def _bounded(self, rows: Iterator[Row]) -> Iterator[Row]:
        for number, row in enumerate(rows, 1):
            if number > _MOST_CASES:
                raise InputError(
                    f"{self._where} makes more than {_MOST_CASES:,} cases.", "Split it."
                )
            yield row


def _unwrapped(where: str, document: Any) -> Any:
    """The list in `{"cases": [...]}`, or the case in OpenAI's `{"item": {...}}`."""
    if not isinstance(document, dict) or any(HEADERS.known(key) == "input" for key in document):
        return document
    if isinstance(document.get("item"), dict) and len(document) == 1:
        return document["item"]
    if not (lists := _wrapped_lists(document)):
        return document
    _refuse_fields_outside(where, document, lists[1:])
    for key, value in document.items():
        if key != lists[0] and isinstance(value, list | dict):
            notice(f"{where}: {shown(key)} is outside the list of cases, so it is not read.")
    return document[lists[0]]


def _wrapped_lists(document: dict[str, Any]) -> list[str]:
    return [k for k in document if plain_name(k) in _WRAPPERS and isinstance(document[k], list)]


def _refuse_misspelt_keys(where: str, config: dict[str, Any]) -> None:
    """A config's other keys are not read, so a slip in one of these would lose what it holds."""
    for key in config:
        if key not in _CONFIG_KEYS and (meant := Headers(_CONFIG_KEYS).nearest(key)):
            raise InputError(
                f"{where}: {shown(key)} is not read. Did you mean '{meant}'?", "Rename it."
            )


def _refuse_fields_outside(where: str, document: dict[str, Any], also: Sequence[str]) -> None:
    for key in document:
        if key in also or HEADERS.known(key) not in (None, "id", "tags"):
            raise InputError(
                f"{where}: {shown(key)} is outside the list of cases.",
                "Write it in each case that it applies to.",
            )
