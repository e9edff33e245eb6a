"""Converts a promptfoo test, from YAML or CSV, to rows with baremo's fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from baremo.cases.fields import ALIASES, is_remark
from baremo.cases.files import is_pattern
from baremo.cases.promptfoo.assertions import GRADED, ConvertedAssertions
from baremo.cases.promptfoo.columns import comma_separated, take_columns, takes_list
from baremo.cases.promptfoo.tests import PromptfooTest, as_list, is_set
from baremo.cases.promptfoo.variables import PACKAGE, TemplateScope, combinations, load_variables
from baremo.cases.references import SCHEME, References, is_reference
from baremo.cases.variables import gather_variables
from baremo.formats.literals import texts_of, unpacked
from baremo.formats.read import YAML
from baremo.formats.rows import Row
from baremo.formats.values import as_number, as_text

_CODE = ("javascript", "python", "ruby", "webhook")
# What is unsupported is stored unmasked, and a slip in YAML can make a key of someone's text.
_NAME = re.compile(r"(?!.*\d{3})[A-Za-z$_][\w$.:/-]{0,79}", re.ASCII)
_MOST_ASSERTIONS = 10_000
# A `provider` here is the model that grades, which [judge] names.
_OPTIONS = (
    *("disableVarExpansion", "disableDefaultAsserts", "repeat"),
    *("provider", "disableConversationVar"),
)


@dataclass(frozen=True)
class TestConverter:
    """Converts one file's tests. `unconfirmed` collects the unknown keys of baremo's own cases."""

    references: References
    folder: Path
    judged: bool
    unconfirmed: dict[str, None] = field(default_factory=dict)

    def open(self, test: PromptfooTest) -> PromptfooTest:
        """Separates the test's settings and loads its variables, so that it can inherit others."""
        test.take_settings()
        load_variables(test, self.references, self.folder)
        return test

    def rows(self, test: PromptfooTest) -> Iterator[Row]:
        """One row for each combination of its variables."""
        cells = self.open(test).row.cells
        cells["assert"] = as_list(unpacked(cells.get("assert")))
        take_columns(test)
        cells["unsupported"] = [*texts_of(cells.get("unsupported")), *_unsupported_settings(test)]
        if "repeat" in test.options:
            cells.setdefault("repeats", test.options["repeat"])
        if isinstance(cells.get("answer"), dict) and not test.is_own_case:
            cells["answer"] = orjson.dumps(cells["answer"]).decode()
        assertions = list(_flattened(test, cells.pop("assert")))
        written = dict(cells)
        unknown = gather_variables(test.row, strict=False, others=["assert"] if assertions else ())
        self.unconfirmed.update(dict.fromkeys(unknown if test.is_own_case else ()))
        for row, scope in combinations(test, written, self.references, self.folder):
            self._convert(row, scope, assertions)
            if row.cells["vars"].get("context") is not None:
                row.cells.setdefault("context", row.cells["vars"]["context"])
            yield row

    def _convert(self, row: Row, scope: TemplateScope, assertions: list[dict[str, Any]]) -> None:
        cells = row.cells
        own_reference = texts_of(cells.get("expected_output", cells.get("expected")))
        converted = ConvertedAssertions(self.judged, own_reference)
        for number, assertion in enumerate(assertions):
            kind = as_text(assertion["type"])[:60]
            written = assertion.get("value")
            is_code = kind.removeprefix("not-") in _CODE
            value = written if is_code else self._value(scope, kind, written)
            if isinstance(value, str) and takes_list(kind):
                value = comma_separated(row.place, value)
            is_altered = assertion.get("transform") or assertion.get("weight") == 0
            if is_altered or (value is None and written is not None):
                converted.unsupported.append(kind)
            else:
                converted.add(kind, assertion | {"value": value}, is_first=number == 0)
        if converted.expected and not own_reference and "expected_output" not in cells:
            cells["expected"] = list(dict.fromkeys(converted.expected))
        cells["criteria"] = [*texts_of(cells.get("criteria")), *converted.criteria]
        cells["checks"] = [*as_list(unpacked(cells.get("checks"))), *converted.checks]
        names = (*cells["unsupported"], *converted.unsupported)
        cells["unsupported"] = [name if _NAME.fullmatch(name) else "unknown" for name in names]

    def _value(self, scope: TemplateScope, kind: str, value: Any) -> Any:
        """With its files read and its variables filled in; None where that cannot be done."""
        if isinstance(value, list):
            items = [self._value(scope, kind, item) for item in value]
            return None if None in items else items
        if not isinstance(value, str):
            return value
        if is_reference(value):
            return self._from_file(scope, kind, value)
        if value.startswith(PACKAGE):
            return None
        return scope.in_assertion(value, for_judge=kind in GRADED)

    def _from_file(self, scope: TemplateScope, kind: str, reference: str) -> Any:
        paths = self.references.files(scope.place, self.folder, reference)
        if not paths or is_pattern(reference):
            return None
        if kind not in GRADED and paths[0].suffix.lower() in (".json", *YAML):
            return self.references.data(paths[0])
        text = self.references.text(paths[0])
        filled = scope.in_assertion(text, for_judge=True)
        # promptfoo fills in a file's text or not by where the test is written.
        return filled if kind in GRADED or filled == text else None


def _flattened(test: PromptfooTest, assertions: list[Any]) -> Iterator[dict[str, Any]]:
    """Each assertion in order, with those of a set or a `$ref` in its place."""
    waiting = assertions[::-1]
    for _ in range(_MOST_ASSERTIONS):
        if not waiting:
            return
        assertion = waiting.pop()
        if isinstance(assertion, dict) and "$ref" in assertion:
            beside = {key: value for key, value in assertion.items() if key != "$ref"}
            found = as_list(_pointed_at(test.config, as_text(assertion["$ref"])))
            are_assertions = found and all(isinstance(one, dict) for one in found)
            waiting += (
                [one | beside for one in found[::-1]] if are_assertions else [{"type": "$ref"}]
            )
        elif is_reference(assertion):
            yield {"type": SCHEME}
        elif not isinstance(assertion, dict) or "type" not in assertion:
            raise test.row.error("an assertion has no 'type'.", "Write each as {type, value}.")
        elif _is_plain_set(assertion):
            waiting += as_list(assertion.get("assert"))[::-1]
        else:
            yield assertion
    raise test.row.error(
        f"its assertions refer to each other in a circle, or are over {_MOST_ASSERTIONS:,}.",
        "Mend the $ref, or split the test.",
    )


def _is_plain_set(assertion: dict[str, Any]) -> bool:
    keys = {key for key, value in assertion.items() if value is not None}
    plain = {"type", "assert", "metric", "weight", "description"}
    return assertion["type"] == "assert-set" and keys <= plain


def _pointed_at(config: dict[str, Any], pointer: str) -> Any:
    found: Any = config if pointer.startswith("#/") else None
    for key in pointer.split("/")[1:]:
        found = found.get(key) if isinstance(found, dict) else None
    return found


def _unsupported_settings(test: PromptfooTest) -> Iterator[str]:
    """The names of the test's options and other keys that are not implemented."""
    cells = test.row.cells
    yield from (k for k, v in test.options.items() if k not in _OPTIONS and is_set(v))
    for name, value in test.settings.items():
        if name == "threshold":
            is_read = _needs_every_assertion(value, cells["assert"])
        else:
            is_read = name == "options" and isinstance(value, dict)
        if is_set(value) and not is_read:
            yield name
    if isinstance(cells.get("metadata"), dict) and "conversationId" in cells["metadata"]:
        yield "conversationId"
    if isinstance(variables := cells.get("vars"), dict):
        yield from ("$ref" for v in (variables, *variables.values()) if _is_pointer(v))
    if variables and not (test.columns or test.is_own_case):
        others = (name for name in cells if name not in ALIASES and not is_remark(name))
        yield from (name for name in others if not name.startswith("vars."))


def _is_pointer(value: Any) -> bool:
    return isinstance(value, dict) and "$ref" in value


def _needs_every_assertion(written: Any, assertions: list[Any]) -> bool:
    """Whether a test's threshold asks for what checks do: that all pass, and no more."""
    threshold = as_number(written)
    if not assertions:
        return True
    if threshold is None or not all(map(_scores_all_or_nothing, assertions)):
        return False
    weights = [as_number(assertion.get("weight", 1)) or 0 for assertion in assertions]
    return min(weights) > 0 and (sum(weights) - min(weights)) / sum(weights) < threshold <= 1


def _scores_all_or_nothing(assertion: Any) -> bool:
    return isinstance(assertion, dict) and assertion.get("type") not in (
        None,
        "assert-set",
        *GRADED,
    )
