"""A promptfoo test, from its YAML or its CSV, as rows in our own fields."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baremo.cases.assertions import Converted, assertion_in_cell
from baremo.cases.cells import mapping_of, texts_of, unpacked
from baremo.cases.fields import HEADERS
from baremo.cases.references import SCHEME, References, is_reference
from baremo.cases.variables import lift_critical
from baremo.tables.limits import LINE_CHARACTERS, too_long
from baremo.tables.read import read_documents
from baremo.tables.rows import Row
from baremo.tables.values import as_text

_MOST_COMBINATIONS = 1_000
_SETTINGS = ("options", "threshold", "provider", "providers", "prompts", "assertScoringFunction")
_IDLE_COLUMNS = re.compile(r"__(description|metric|threshold|config.*)")
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_TEMPLATE = re.compile(r"\{\{([^{}]*)\}\}|\{%")
_CHANGE_THE_TEST = ("transform", "transformVars", "prefix", "suffix", "storeOutputAs")


def are_tests(rows: list[Row]) -> bool:
    names = {name for row in rows for name in row.cells}
    if "assert" in names or any(name.startswith("__") for name in names):
        return True
    return "vars" in names and "input" not in names


def with_defaults(row: Row, default: Row) -> Row:
    """`default` is a config's defaultTest, or one of a scenario's settings."""
    cells = default.cells | row.cells
    for name in ("vars", "options", "metadata"):
        if all(isinstance(part.cells.get(name), dict) for part in (row, default)):
            cells[name] = default.cells[name] | row.cells[name]
    for name in ("assert", "checks"):
        cells[name] = [item for part in (row, default) for item in _as_list(part.cells.get(name))]
    cells["unsupported"] = [
        *_texts_under(row, "unsupported"),
        *_texts_under(default, "unsupported"),
    ]
    return Row(row.place, cells)


@dataclass(frozen=True)
class Converter:
    """`templates` are the config's assertionTemplates; references start from `folder`."""

    references: References
    folder: Path
    judged: bool
    templates: dict[str, Any]

    def prepare(self, row: Row) -> None:
        """Turn the special columns and settings into fields, before unknown ones are refused."""
        cells = row.cells
        cells["unsupported"] = _texts_under(row, "unsupported")
        cells["assert"] = _as_list(unpacked(cells.get("assert")))
        for name in sorted(name for name in cells if name.startswith("__")):
            _take_column(row, name, cells.pop(name))
        options = mapping_of(row, "options") if isinstance(cells.get("options"), dict) else {}
        cells["unsupported"] += [name for name in _CHANGE_THE_TEST if options.get(name)]
        if "assertScoringFunction" in cells:
            cells["unsupported"].append("assertScoringFunction")
        if isinstance(cells.get("vars"), str) and is_reference(cells["vars"]):
            cells["vars"] = self._variables_from(row, cells["vars"])
        if "vars" in cells:
            for name in _SETTINGS:
                cells.pop(name, None)

    def rows(self, row: Row) -> Iterator[Row]:
        """One row for each combination of the variables that are lists, as promptfoo runs it."""
        for variables in _combinations(row):
            one = Row(row.place, row.cells | {"unsupported": list(row.cells["unsupported"])})
            one.cells["vars"] = {name: self._read(one, value) for name, value in variables.items()}
            for name in ("input", "context"):
                if name in one.cells:
                    one.cells[name] = self._read(one, one.cells[name])
            self._convert(one)
            if "context" in one.cells["vars"]:
                one.cells.setdefault("context", one.cells["vars"]["context"])
            yield one

    def _convert(self, row: Row) -> None:
        cells = row.cells
        own_reference = texts_of(cells.get("expected_output", cells.get("expected")))
        converted = Converted(self.judged, own_reference)
        for number, assertion in enumerate(self._flattened(row, row.cells.pop("assert"))):
            kind = as_text(assertion["type"])[:60]
            written = assertion.get("value")
            value = self._rendered(row, written) if _is_data(kind) else written
            is_altered = assertion.get("transform") or assertion.get("weight") == 0
            if is_altered or (value is None and written is not None):
                converted.unsupported.append(kind)
            else:
                converted.add(kind, assertion | {"value": value}, is_first=number == 0)
        if converted.expected and not own_reference and "expected_output" not in cells:
            cells["expected"] = list(dict.fromkeys(converted.expected))
        cells["criteria"] = [*_texts_under(row, "criteria"), *converted.criteria]
        cells["checks"] = [*_as_list(unpacked(cells.get("checks"))), *converted.checks]
        cells["unsupported"] += converted.unsupported

    def _flattened(self, row: Row, assertions: list[Any]) -> Iterator[dict[str, Any]]:
        for assertion in assertions:
            if isinstance(assertion, dict) and "$ref" in assertion:
                name = as_text(assertion["$ref"]).rpartition("/")[2]
                yield self.templates.get(name) or {"type": "$ref"}
            elif is_reference(assertion):
                yield {"type": SCHEME}
            elif not isinstance(assertion, dict) or "type" not in assertion:
                raise row.error("an assertion has no 'type'.", "Write each as {type, value}.")
            elif assertion["type"] == "assert-set" and not assertion.get("threshold"):
                yield from self._flattened(row, _as_list(assertion.get("assert")))
            else:
                yield assertion

    def _rendered(self, row: Row, value: Any) -> Any:
        """The value with `{{ name }}` replaced; None where only a template engine could say."""
        if isinstance(value, list):
            items = [self._rendered(row, item) for item in value]
            return None if None in items else items
        if is_reference(value):
            value = self.references.text(row.place, self.folder, value)
        if not isinstance(value, str):
            return value
        rest = _VARIABLE.sub(lambda name: name[0] if _variable(row, name[1]) is None else "", value)
        for template in _TEMPLATE.finditer(rest):
            words = re.findall(r"\w+", template[1] or "env")
            if any(word == "env" or _variable(row, word) is not None for word in words):
                return None
        if sum(len(_filled(row, name)) for name in _VARIABLE.finditer(value)) > LINE_CHARACTERS:
            raise too_long(row.place)
        return _VARIABLE.sub(lambda name: _filled(row, name), value)

    def _read(self, row: Row, value: Any) -> Any:
        if not is_reference(value):
            return value
        text = self.references.text(row.place, self.folder, value)
        if text is None:
            row.cells["unsupported"].append(SCHEME)
        return value if text is None else text

    def _variables_from(self, row: Row, reference: str) -> Any:
        paths = self.references.files(row.place, self.folder, reference)
        documents = read_documents(paths[0], paths[0].name) if paths else []
        if not documents:
            row.cells["unsupported"].append(SCHEME)
        return documents[0][1] if documents else {"input": reference}


def _variable(row: Row, name: str) -> str | None:
    """In a sheet, a variable such as `question` or `reference` has become one of our fields."""
    value = row.cells["vars"].get(name, row.cells.get(HEADERS.known(name) or ""))
    return None if value is None else as_text(value)


def _filled(row: Row, template: re.Match[str]) -> str:
    value = _variable(row, template[1])
    return template[0] if value is None else value


def _is_data(kind: str) -> bool:
    return kind.removeprefix("not-") not in ("javascript", "python", "ruby", "webhook")


def _take_column(row: Row, name: str, value: Any) -> None:
    plain = name.lower()
    if re.fullmatch(r"__expected[ \d]*", plain):
        row.cells["assert"].append(assertion_in_cell(as_text(value)))
    elif plain in ("__prefix", "__suffix"):
        row.cells["unsupported"].append(plain.removeprefix("__"))
    elif plain.startswith("__metadata"):
        key = name.partition(":")[2]
        lift_critical(row, "__metadata", {key: value} if key else value)
    elif not _IDLE_COLUMNS.fullmatch(plain):
        raise row.error(
            f"'{name[:40]}' is not one of promptfoo's columns.", "Did you mean '__expected'?"
        )


def _combinations(row: Row) -> Iterator[dict[str, Any]]:
    variables = row.cells["vars"]
    if "input" in row.cells:
        return iter([variables])
    choices = [
        value if name != "context" and _are_texts(value) else [value]
        for name, value in variables.items()
    ]
    if math.prod(map(len, choices)) > _MOST_COMBINATIONS:
        raise row.error(
            f"its variables' lists make more than {_MOST_COMBINATIONS:,} cases.", "Shorten them."
        )
    return (dict(zip(variables, chosen, strict=True)) for chosen in itertools.product(*choices))


def _are_texts(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, str) for v in value)


def _texts_under(row: Row, name: str) -> list[str]:
    return list(texts_of(row.cells.get(name)))


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [value] if value else []
