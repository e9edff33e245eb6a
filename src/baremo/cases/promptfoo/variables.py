"""A test's variables: read from files, expanded into combinations, and filled into `{{ name }}`."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from baremo.cases.fields import HEADERS
from baremo.cases.files import is_pattern
from baremo.cases.promptfoo.tests import PromptfooTest, as_list
from baremo.cases.references import SCHEME, References, is_reference
from baremo.formats.limits import LINE_CHARACTERS, too_long
from baremo.formats.literals import texts_of
from baremo.formats.read import SUFFIXES, YAML
from baremo.formats.rows import Row
from baremo.formats.values import as_text

_PLAIN = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_NAMED = re.compile(r"\{\{\s*+([^\W\d]\w*+)[^{}\s|]*+\s*+(?:\|[^{}]++)?\}\}")
_WHOLE = re.compile(r"\{\{[^{}]*+\}\}|\{%[^%]*+%\}|\{#[^#]*+#\}")
_OPENING = re.compile(r"\{[{%#]")
# promptfoo follows variables within variables so far, and no further.
_DEEPEST = 5
_MOST_TEMPLATES = 10_000
_UNDEFINED: Any = object()
PACKAGE = "package:"
_MOST_COMBINATIONS = 1_000
_FIELDS = ("input", "context")


@dataclass(frozen=True)
class TemplateScope:
    """Fills in `{{ name }}`, and evaluates no other template.

    Names are looked up in `variables`, and then in `cells`: in a sheet, a variable such as
    `question` has become one of our fields.
    """

    place: str
    variables: dict[str, Any]
    cells: dict[str, Any]
    columns: frozenset[str]

    def in_variable(self, text: str) -> str | None:
        """The filled text, or None if it needs a template engine. An unknown name stops it."""
        if not _OPENING.search(text):
            return text
        for _ in range(_DEEPEST):
            unknown = (m.start() for m in _PLAIN.finditer(text) if self._value(m[1]) is _UNDEFINED)
            end = next(unknown, len(text))
            text = self._filled(text[:end], lambda name: _printed(self._value(name))) + text[end:]
            if text.count("{{") > _MOST_TEMPLATES:
                return None
        if any(n != "env" and self._value(n) is _UNDEFINED for n in _NAMED.findall(text)):
            return text
        return None if _WHOLE.search(text) else text

    def in_assertion(self, text: str, *, for_judge: bool) -> str | None:
        """The filled text, or None if a name is unknown. A judge gets a list as JSON."""

        def printed(name: str) -> str | None:
            value = self._value(name)
            value = self.in_variable(value) if isinstance(value, str) else value
            if value is None or value is _UNDEFINED:
                return None
            return as_text(value) if for_judge else _printed(value)

        names = set(_PLAIN.findall(text))
        texts = {name: printed(name) for name in names}
        if None in texts.values() or _OPENING.search(_PLAIN.sub("_", text)):
            return None
        return self._filled(text, texts.__getitem__)

    def _value(self, name: str) -> Any:
        field = HEADERS.known(name)
        if name in self.variables and field not in self.columns:
            return self.variables[name]
        key = field or name
        return self.cells.get(key, "" if key in self.columns else _UNDEFINED)

    def _filled(self, text: str, printed: Callable[[str], str | None]) -> str:
        names = _PLAIN.findall(text)
        texts = {name: printed(name) for name in set(names)}
        if sum(len(texts[name] or "") for name in names) > LINE_CHARACTERS:
            raise too_long(self.place)
        return _PLAIN.sub(lambda m: m[0] if (known := texts[m[1]]) is None else known, text)


def _printed(value: Any) -> str | None:
    """The value as JavaScript prints it; None if that would not show what it holds."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | int | float) for item in items):
        return None
    return value.removesuffix("\n") if isinstance(value, str) else ",".join(map(as_text, items))


def load_variables(test: PromptfooTest, references: References, base: Path) -> None:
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
    test: PromptfooTest, written: dict[str, Any], references: References, base: Path
) -> Iterator[tuple[Row, TemplateScope]]:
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
        scope = TemplateScope(row.place, one.cells["vars"], cells, test.columns)
        if not test.is_own_case:
            one.cells["vars"] = {k: _filled(one, scope, v) for k, v in scope.variables.items()}
            one.cells.update({name: _filled(one, scope, value) for name, value in read.items()})
        yield one, scope


def _filled(row: Row, scope: TemplateScope, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if value.startswith(PACKAGE):
        row.cells["unsupported"].append(PACKAGE)
    if (text := scope.in_variable(value)) is None:
        row.cells["unsupported"].append("template")
    return value if text is None else text


class _Files:
    """Expands a test's values into their choices, and reads those that name files."""

    def __init__(self, test: PromptfooTest, references: References, base: Path) -> None:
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
