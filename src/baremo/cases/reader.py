"""Reads the cases of one file, in baremo's fields or in another tool's."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from baremo.cases.columns import has_reference, refuse_rules, take_guessed_columns
from baremo.cases.document import parse_case
from baremo.cases.fields import HEADERS, quoted_name, with_reference_lists
from baremo.cases.files import shown_path
from baremo.cases.layout import refuse_swallowed, unwrapped
from baremo.cases.own_checks import OwnChecks
from baremo.cases.promptfoo.config import config_tests, is_config, prompt_variables
from baremo.cases.promptfoo.convert import TestConverter
from baremo.cases.promptfoo.tests import PromptfooTest, are_tests
from baremo.cases.references import SCHEME, References, is_reference
from baremo.cases.source_ids import source_columns
from baremo.cases.variables import choose_input, gather_variables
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


class CircularInclude(InputError):
    pass


@dataclass(frozen=True, slots=True)
class LoadedCase:
    """A case and its place in a file. `is_test` says that it came from a promptfoo test."""

    place: str
    case: Case
    is_test: bool
    source_columns: dict[str, Any]


class CaseFile:
    """Reads a file and those that it includes. `judged` says that a judge reads references.

    Rows travel as promptfoo tests until all are read, since only then is their dialect known.
    """

    def __init__(self, path: Path, references: References, own: OwnChecks, *, judged: bool) -> None:
        self._path = path
        self._own = own
        self._where = shown_path(path, references.root)
        self._references = references
        self._converter = TestConverter(references, path.parent, judged)
        self._includes = 0
        self._has_unread_tests = False

    def cases(self) -> list[LoadedCase]:
        tests = list(self._bounded(self._required_tests(self._path, depth=0)))
        rows = [test.row for test in tests]
        if is_test := are_tests(rows):
            rows = list(self._bounded(self._converted(tests)))
        else:
            rows = self._with_variables(rows)
        self._references.followed.discard(self._path.resolve())
        if self._has_unread_tests and not rows:
            raise InputError(
                f"{self._where}: the tests that it refers to cannot be read.",
                "Save them as YAML, JSON, JSONL or CSV, and refer to that file.",
            )
        for row in rows if self._has_unread_tests else ():
            row.cells["unsupported"] = [*row.cells.get("unsupported", ()), SCHEME]
        return [
            LoadedCase(row.place, parse_case(row), is_test, source_columns(row)) for row in rows
        ]

    def _with_variables(self, rows: list[Row]) -> list[Row]:
        unconfirmed = dict.fromkeys(take_guessed_columns(self._where, rows))
        names = {name for row in rows for name in row.cells}
        is_yaml = self._path.suffix.lower() in YAML
        for row in rows:
            # YAML is written by hand, so there an unknown key is more likely a mistake.
            strict = is_yaml and not has_reference(names)
            unknown = gather_variables(row, strict=strict, others=names)
            refuse_rules(row, unknown if is_yaml else ())
            unconfirmed.update(dict.fromkeys(unknown))
        unconfirmed.pop(choose_input(self._where, rows, must=False) or "", None)
        if rows and not any("input" in row.cells for row in rows):
            raise InputError(
                f"{rows[0].place}: no column or key holds the cases' input.",
                "Name it 'input', 'question' or 'Pregunta', in a header above the cases.",
            )
        self._report_variables(unconfirmed)
        return rows

    def _report_variables(self, unconfirmed: Collection[str]) -> None:
        if unconfirmed:
            notice(
                f"{self._where}: not used in judging, and only read as a variable: "
                f"{', '.join(map(quoted_name, unconfirmed))}. "
                "Put 'vars.' before a name to confirm it."
            )

    def _converted(self, tests: list[PromptfooTest]) -> Iterator[Row]:
        """The tests as rows. Those with the same variables share the choice of an input."""
        alike: dict[object, tuple[PromptfooTest, list[Row]]] = {}
        for test in tests:
            for row in self._converter.rows(test):
                names = test.columns or ("input" in row.cells, *sorted(row.cells["vars"]))
                alike.setdefault(names, (test, []))[1].append(row)
                yield row
        for test, group in alike.values():
            whole, named = prompt_variables(test.config)
            choose_input(group[0].place, group, must=True, known=whole, among=named)
        self._report_variables(self._converter.unconfirmed)

    def _required_tests(self, path: Path, depth: int) -> Iterator[PromptfooTest]:
        """The rows of a file, which is an error if it has none."""
        tests = self._tests_in_file(path, depth)
        if first := next(tests, None):
            yield first
            yield from tests
        elif not self._has_unread_tests:
            raise InputError(
                f"{shown_path(path, self._references.root)} has no cases.",
                "Write its cases again, or delete the file.",
            )

    def _tests_in_file(
        self, path: Path, depth: int, *, whole: bool = False
    ) -> Iterator[PromptfooTest]:
        """With `whole`, each document is taken as it is, and not as a config or a wrapper."""
        where = shown_path(path, self._references.root)
        if path.suffix.lower() in SHEETS:
            read_in = self._bounded(read_rows(path, HEADERS, where=where))
            rows = [self._own.read(with_reference_lists(row), in_sheet=True) for row in read_in]
            columns = frozenset(name for row in rows for name in row.cells)
            yield from (PromptfooTest(row, path.parent, columns) for row in rows)
            return
        for place, document in read_documents(path, where):
            if is_config(document) and not whole:
                read = partial(self._tests_under_key, place, path.parent, depth)
                yield from config_tests(place, document, path.parent, read)
                continue
            document = document if whole else unwrapped(place, document)
            for row in document_rows(place, document, HEADERS):
                refuse_swallowed(row)
                # An export may have blank rows. In YAML, it is a case whose text was lost.
                if row.cells or path.suffix.lower() in YAML:
                    yield PromptfooTest(self._own.read(row), path.parent)

    def _tests_under_key(
        self, where: str, folder: Path, depth: int, written: Any, *, whole: bool = False
    ) -> list[PromptfooTest]:
        """The tests that a config's key holds, with those of the files that it refers to."""
        tests: list[PromptfooTest] = []
        for place, item in document_items(where, written):
            if isinstance(item, dict) and is_reference(item.get("path")):
                item = item["path"]
            if not isinstance(item, str):
                tests.append(PromptfooTest(self._own.read(item_row(place, item, HEADERS)), folder))
                refuse_swallowed(tests[-1].row)
                continue
            for path in self._included(place, folder, depth, item):
                read = partial(self._tests_in_file, whole=True) if whole else self._required_tests
                tests += self._bounded(read(path, depth + 1), start=len(tests))
        return [self._converter.open(test) for test in tests]

    def _included(self, place: str, folder: Path, depth: int, reference: str) -> Iterator[Path]:
        paths = self._references.tests(place, folder, reference)
        self._has_unread_tests |= not paths
        for path in paths:
            self._includes += 1
            if path == self._path or depth > limits.NESTING or self._includes > _MOST_INCLUDES:
                raise CircularInclude(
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
