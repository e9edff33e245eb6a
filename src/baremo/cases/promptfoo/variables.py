"""A test's variables: read from their files, expanded into combinations, and filled in."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from baremo.cases.cells import texts_of
from baremo.cases.files import is_pattern
from baremo.cases.promptfoo.templates import Scope
from baremo.cases.promptfoo.tests import Test, as_list
from baremo.cases.references import SCHEME, References, is_reference
from baremo.formats.read import SUFFIXES, YAML
from baremo.formats.rows import Row

PACKAGE = "package:"
_MOST_COMBINATIONS = 1_000
_FIELDS = ("input", "context")


def load_variables(test: Test, references: References, base: Path) -> None:
    """Replace `vars` that name files with what those hold. `base` is the config's folder."""
    cells = test.row.cells
    names = as_list(cells.get("vars"))
    if not names or not all(map(_names_a_file, names)):
        return
    cells["vars"] = {}
    for name in names:
        folder = test.folder if references.exists(test.folder, name) else base
        paths = references.files(test.row.place, folder, name)
        documents = [references.data(path) for path in paths if path.suffix.lower() in SUFFIXES]
        if not documents:
            cells["unsupported"] = [*texts_of(cells.get("unsupported")), SCHEME]
            cells["vars"].setdefault("input", name)
        elif not all(isinstance(document, dict) for document in documents):
            raise test.row.error(
                "the file of its 'vars' is not a set of names and values.",
                "Write it as 'name: value', one a line.",
            )
        for document in documents:
            cells["vars"] |= document


def _names_a_file(value: Any) -> bool:
    return is_reference(value) or (isinstance(value, str) and value.lower().endswith(SUFFIXES))


def combinations(
    test: Test, written: dict[str, Any], references: References, base: Path
) -> Iterator[tuple[Row, Scope]]:
    """A row for each run that promptfoo makes of the test. `written` has its remarks too."""
    row, files = test.row, _Files(test, references, base)
    variables = row.cells["vars"]
    fields = {name: row.cells[name] for name in _FIELDS if name in row.cells}
    choices = [*map(files.choices, variables.values())]
    choices += [files.choices(v) if isinstance(v, str) else [v] for v in fields.values()]
    if math.prod(map(len, choices)) > _MOST_COMBINATIONS:
        raise row.error(
            f"its variables' lists make more than {_MOST_COMBINATIONS:,} cases.", "Shorten them."
        )
    for chosen in itertools.product(*choices):
        one = Row(row.place, row.cells | {"unsupported": list(row.cells["unsupported"])})
        values = [files.read(one, value) for value in chosen]
        one.cells["vars"] = dict(zip(variables, values, strict=False))
        read = dict(zip(fields, values[len(variables) :], strict=True))
        one.cells.update(read)
        cells = written | read if test.columns or test.is_own_case else {}
        scope = Scope(row.place, one.cells["vars"], cells, test.columns)
        if not test.is_own_case:
            one.cells["vars"] = {k: _filled(one, scope, v) for k, v in scope.variables.items()}
            one.cells.update({name: _filled(one, scope, value) for name, value in read.items()})
        yield one, scope


def _filled(row: Row, scope: Scope, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if value.startswith(PACKAGE):
        row.cells["unsupported"].append(PACKAGE)
    if (text := scope.in_variable(value)) is None:
        row.cells["unsupported"].append("template")
    return value if text is None else text


class _Files:
    def __init__(self, test: Test, references: References, base: Path) -> None:
        self._test = test
        self._references = references
        self._base = base
        self._expands = not (test.is_own_case or test.has_option("disableVarExpansion"))

    def choices(self, value: Any) -> list[Any]:
        if self._expands and isinstance(value, list) and value and isinstance(value[0], str):
            return value
        if self._expands and is_reference(value) and self._references.exists(self._base, value):
            return [*self._references.files(self._test.row.place, self._base, value)]
        return [value]

    def read(self, row: Row, value: Any) -> Any:
        if isinstance(value, Path):
            return self._text(value)
        if not is_reference(value):
            return value
        paths = self._references.files(row.place, self._base, value)
        if not paths or (is_pattern(value) and not self._test.is_own_case):
            row.cells["unsupported"].append(SCHEME)
        return "\n".join(map(self._text, paths)) if paths else value

    def _text(self, path: Path) -> str:
        if path.suffix.lower() in YAML and not self._test.is_own_case:
            return orjson.dumps(self._references.data(path)).decode()
        return self._references.text(path)
