"""Validates an answer against a JSON Schema, in bounded time and with nothing fetched."""

import re
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from typing import Any

import jsonschema
import regex
from jsonschema.exceptions import ValidationError, best_match
from jsonschema.validators import extend, validator_for
from referencing import Registry

from baremo.checks.javascript_regex import from_javascript
from baremo.checks.schema_values import Schema, parts_of
from baremo.formats.values import as_text

Errors = Iterator[ValidationError]
REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_DEEPEST = 120
_NEWEST = jsonschema.Draft202012Validator

# A fixed list, since the library's own depends on what else is installed.
FORMATS = jsonschema.FormatChecker(["date", "date-time", "time", "ipv4", "ipv6", "uuid"])
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]++"
_LABEL = r"(?!-)[a-z\d-]++(?<!-)"
_SHAPES = {
    "email": rf"{_ATOM}(?:\.{_ATOM})*+@{_LABEL}(?:\.{_LABEL})++",
    "uri": r"[a-z][a-z\d+.-]*+:(?:[\w~:/?#\[\]@!$&'()*+,;=.-]|%[\da-f]{2})++",
}


def _shaped(shape: str) -> Callable[[object], bool]:
    return lambda text: not isinstance(text, str) or bool(re.fullmatch(f"(?ai){shape}", text))


FORMATS.checkers |= {name: (_shaped(shape), ()) for name, shape in _SHAPES.items()}


def draft_of(schema: Schema) -> Any:
    """The validator for the schema's `$schema`, or None if that is not a draft that is read."""
    if "$schema" not in schema:
        return _NEWEST
    # Both http and https are written, for every draft.
    address = re.sub("^https?", "", str(schema["$schema"]))
    drafts = (validator_for({"$schema": s + address}, default=None) for s in ("http", "https"))  # type: ignore[arg-type]
    return next((d for d in drafts if d and d is not jsonschema.Draft3Validator), None)


def breach(schema: Schema, value: Any, seconds: float) -> tuple[str, str] | None:
    """Where the value breaks the schema, and the rule. Raises TimeoutError and RecursionError."""
    validator = _Bounded(seconds).validator(schema)
    if (error := best_match(validator.iter_errors(value))) is None:
        return None
    # Any other key is the answer's own text.
    named = {name for part in parts_of(schema) for name in part.get("properties", ())}
    path = (key if isinstance(key, int) or key in named else "*" for key in error.absolute_path)
    return place_of(path), _rule(error)


def place_of(path: Iterable[str | int]) -> str:
    return "$" + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)


def _rule(error: Any) -> str:
    wanted = error.validator_value
    if error.validator is None:
        return "no value there"
    if error.validator == "required":
        wanted = [name for name in wanted if name not in error.instance]
    items = wanted if isinstance(wanted, list) else [wanted]
    if any(isinstance(item, dict) for item in items):
        return str(error.validator)
    return f"{error.validator}: {', '.join(map(as_text, items))}"


class _Bounded:
    """One validation. The library's own keywords search with `re`, which cannot be stopped."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline = time.thread_time() + seconds
        self._depth = 0

    def validator(self, schema: Schema) -> Any:
        draft = draft_of(schema)
        keywords = draft.VALIDATORS | {
            "pattern": self._pattern,
            "patternProperties": self._pattern_properties,
            "additionalProperties": self._additional_properties,
            "multipleOf": _multiple_of,
            "uniqueItems": _unique_items,
        }
        limited = {name: self._limited(rule) for name, rule in keywords.items()}
        bounded = extend(draft, limited)  # type: ignore[no-untyped-call]
        # A reference to a root with `$schema` would bring the library's keywords back.
        rules = {key: value for key, value in schema.items() if key != "$schema"}
        return bounded(rules, format_checker=FORMATS, registry=Registry())

    def _limited(self, keyword: Callable[..., Errors | None]) -> Callable[..., Any]:
        def limited(*arguments: Any) -> list[ValidationError]:
            self._keep_time()
            if self._depth > _DEEPEST:
                raise RecursionError
            self._depth += 1
            errors = list(keyword(*arguments) or ())
            self._depth -= 1
            return errors

        return limited

    def _keep_time(self) -> None:
        if time.thread_time() > self._deadline:
            raise TimeoutError

    def _finds(self, pattern: str, text: str) -> bool:
        self._keep_time()
        return bool(regex.search(from_javascript(pattern), text, timeout=self._seconds))

    def _pattern(self, _: Any, pattern: str, value: Any, schema: Schema) -> Errors:
        if isinstance(value, str) and not self._finds(pattern, value):
            yield ValidationError("")

    def _pattern_properties(self, validator: Any, wanted: Schema, value: Any, _: Schema) -> Errors:
        for key in value if isinstance(value, dict) else ():
            for pattern in (each for each in wanted if self._finds(each, key)):
                yield from validator.descend(value[key], wanted[pattern], path=key)

    def _additional_properties(
        self, validator: Any, wanted: Any, value: Any, schema: Schema
    ) -> Errors:
        patterns = schema.get("patternProperties", ())
        keys = value if isinstance(value, dict) else ()
        matched = [key for key in keys if any(self._finds(each, key) for each in patterns)]
        known = {"properties": {*schema.get("properties", ()), *matched}}
        yield from _NEWEST.VALIDATORS["additionalProperties"](validator, wanted, value, known)


def _multiple_of(validator: Any, step: float, value: Any, _: Schema) -> Errors:
    """In decimals, as they are written. By floats, 19.99 is no multiple of 0.01."""
    is_number = validator.is_type(value, "number")
    if is_number and (abs(value) == float("inf") or Fraction(str(value)) % Fraction(str(step))):
        yield ValidationError("")


def _unique_items(_: Any, wanted: bool, value: Any, schema: Schema) -> Errors:
    """By hashing. The library compares every pair of objects, and cannot be stopped."""
    if wanted and isinstance(value, list) and len(set(map(_hashable, value))) < len(value):
        yield ValidationError("")


def _hashable(value: Any) -> Hashable:
    """Equal for what JSON holds equal: 1 and 1.0, but not 1 and true."""
    if isinstance(value, dict):
        return frozenset((key, _hashable(inner)) for key, inner in value.items())
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return isinstance(value, bool), value
