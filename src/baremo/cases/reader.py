"""The cases of one file, ours or another tool's."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from baremo.cases.cells import from_sheet
from baremo.cases.fields import ALIASES, HEADERS
from baremo.cases.files import shown_path
from baremo.cases.lists import refuse_swallowed, unwrapped
from baremo.cases.parse import parse_case
from baremo.cases.promptfoo.config import config_tests, is_config, prompt_variables
from baremo.cases.promptfoo.convert import Converter
from baremo.cases.promptfoo.tests import Test, are_tests
from baremo.cases.references import SCHEME, References, is_reference
from baremo.cases.variables import choose_input, gather_variables, shown
from baremo.domain.cases import Case
from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.formats import limits
from baremo.formats.read import (
    SHEETS,
    YAML,
    document_items,
    document_rows,
    item_row,
    read_documents,
    read_rows,
)
from baremo.formats.rows import Row

T = TypeVar("T")
_MOST_INCLUDES = 1_000
_MOST_CASES = 200_000


class IncludedInCircle(InputError):
    pass


@dataclass(frozen=True, slots=True)
class Placed:
    """`is_test` says that it was one of promptfoo's."""

    place: str
    case: Case
    is_test: bool = False


class CaseFile:
    def __init__(self, path: Path, references: References, *, judged: bool) -> None:
        self._path = path
        self._where = shown_path(path, references.root)
        self._references = references
        self._converter = Converter(references, path.parent, judged)
        self._includes = 0
        self._lost_tests = False

    def cases(self) -> list[Placed]:
        tests = list(self._bounded(self._read(self._path, depth=0)))
        rows = [test.row for test in tests]
        if is_test := are_tests(rows):
            rows = list(self._bounded(self._converted(tests)))
        else:
            rows = self._with_variables(rows)
        self._references.followed.discard(self._path.resolve())
        if self._lost_tests and not rows:
            raise InputError(
                f"{self._where}: the tests that it refers to cannot be read.",
                "Save them as YAML, JSON, JSONL or CSV, and refer to that file.",
            )
        for row in rows if self._lost_tests else ():
            row.cells["unsupported"] = [*row.cells.get("unsupported", ()), SCHEME]
        return [Placed(row.place, parse_case(row), is_test) for row in rows]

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
        self._tell_of_variables(unconfirmed)
        return rows

    def _tell_of_variables(self, unconfirmed: Collection[str]) -> None:
        if unconfirmed:
            notice(
                f"{self._where}: not a field, so read as a variable: "
                f"{', '.join(map(shown, unconfirmed))}. Put 'vars.' before a name to confirm it."
            )

    def _converted(self, tests: list[Test]) -> Iterator[Row]:
        alike: dict[object, tuple[Test, list[Row]]] = {}
        for test in tests:
            for row in self._converter.rows(test):
                names = test.columns or ("input" in row.cells, *sorted(row.cells["vars"]))
                alike.setdefault(names, (test, []))[1].append(row)
                yield row
        for test, group in alike.values():
            whole, named = prompt_variables(test.config)
            choose_input(group[0].place, group, must=True, known=whole, among=named)
        self._tell_of_variables(self._converter.unconfirmed)

    def _read(self, path: Path, depth: int) -> Iterator[Test]:
        """Each row of the file, of which there must be one."""
        tests = self._in_file(path, depth)
        if first := next(tests, None):
            yield first
            yield from tests
        elif not self._lost_tests:
            raise InputError(
                f"{shown_path(path, self._references.root)} has no cases.",
                "Write its cases again, or delete the file.",
            )

    def _in_file(self, path: Path, depth: int, *, whole: bool = False) -> Iterator[Test]:
        where = shown_path(path, self._references.root)
        if path.suffix.lower() in SHEETS:
            rows = [*self._bounded(map(from_sheet, read_rows(path, ALIASES, where=where)))]
            columns = frozenset(name for row in rows for name in row.cells)
            yield from (Test(row, path.parent, columns) for row in rows)
            return
        for place, document in read_documents(path, where):
            if is_config(document) and not whole:
                read = partial(self._written, place, path.parent, depth)
                yield from config_tests(place, document, path.parent, read)
                continue
            document = document if whole else unwrapped(place, document)
            for row in document_rows(place, document, HEADERS):
                refuse_swallowed(row)
                # An export may have blank rows. In YAML, it is a case whose text was lost.
                if row.cells or path.suffix.lower() in YAML:
                    yield Test(row, path.parent)

    def _written(
        self, where: str, folder: Path, depth: int, written: Any, *, whole: bool = False
    ) -> list[Test]:
        tests: list[Test] = []
        for place, item in document_items(where, written):
            if isinstance(item, dict) and is_reference(item.get("path")):
                item = item["path"]
            if not isinstance(item, str):
                tests.append(Test(item_row(place, item, HEADERS), folder))
                refuse_swallowed(tests[-1].row)
                continue
            for path in self._included(place, folder, depth, item):
                read = partial(self._in_file, whole=True) if whole else self._read
                tests += self._bounded(read(path, depth + 1), start=len(tests))
        return [self._converter.open(test) for test in tests]

    def _included(self, place: str, folder: Path, depth: int, reference: str) -> Iterator[Path]:
        paths = self._references.tests(place, folder, reference)
        self._lost_tests |= not paths
        for path in paths:
            self._includes += 1
            if path == self._path or depth > limits.NESTING or self._includes > _MOST_INCLUDES:
                raise IncludedInCircle(
                    f"{place}: files include each other in a circle, or more than "
                    f"{_MOST_INCLUDES:,} times.",
                    "Refer to each file of tests once.",
                )
            yield path

    def _bounded(self, items: Iterator[T], start: int = 0) -> Iterator[T]:
        for number, item in enumerate(items, start + 1):
            if number > _MOST_CASES:
                raise InputError(
                    f"{self._where} makes more than {_MOST_CASES:,} cases.", "Split it."
                )
            yield item
