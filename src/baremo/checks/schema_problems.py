"""Refuses a JSON Schema that is invalid, or of which some part would be ignored or fetched."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import regex
from jsonschema.exceptions import SchemaError
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from baremo.checks.javascript_regex import UNICODE_PROPERTY, from_javascript
from baremo.checks.schema import FORMATS, REFERENCES, draft_of, place_of
from baremo.checks.schema_values import Schema, parts_of
from baremo.checks.values import regex_problem

# A cause and its remedy.
Problem = tuple[str, str]
# Keywords that assert nothing. The last three are OpenAPI's and Gemini's.
_REMARKS = {
    *("$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$comment"),
    *("$defs", "definitions", "title", "description", "default", "examples", "deprecated"),
    *("readOnly", "writeOnly", "example", "discriminator", "propertyOrdering"),
}
# Keywords that take effect only through another one beside them.
_READ_BY = {
    **dict.fromkeys(("then", "else"), "if"),
    **dict.fromkeys(("minContains", "maxContains"), "contains"),
    "exclusiveMinimum": "minimum",
    "exclusiveMaximum": "maximum",
}


@lru_cache(maxsize=256)
def schema_problem(written: str) -> Problem | None:
    """The first problem of a schema, given as JSON. Cached, since cases often share one."""
    return next(_problems(json.loads(written)), None)


def _problems(schema: Schema) -> Iterator[Problem]:
    if not (draft := draft_of(schema)):
        yield (
            "the schema's '$schema' is not draft 4, 6, 7, 2019-09 or 2020-12.",
            "Mend it, or leave it out for 2020-12.",
        )
    parts = list(parts_of(schema))
    # The older drafts do not look into `$defs`, though a `$ref` may.
    defined = [part["$defs"] for part in parts if "$defs" in part]
    try:
        for whole in (schema, *({"definitions": each} for each in defined)):
            draft.check_schema(whole, format_checker=None)
    except SchemaError as error:
        yield (
            f"the schema is not valid at {_shown(place_of(error.absolute_path))}.",
            'Mend that value. In YAML, write true, false and "null" exactly so.',
        )
    for part in parts:
        yield from _ignored_keywords(part, draft)
        yield from _pattern_problems(part)
        if part is not schema:
            yield from _inner_roots(part)
        for keyword in filter(part.__contains__, REFERENCES):
            yield from _reference_problems(part[keyword], parts, draft)
    if all(
        any(k in part for part in parts) for k in ("patternProperties", "unevaluatedProperties")
    ):
        yield (
            "'unevaluatedProperties' would search for 'patternProperties' with no time limit.",
            "Use 'additionalProperties' in its place.",
        )


def _ignored_keywords(part: Schema, draft: Any) -> Iterator[Problem]:
    is_recent = "unevaluatedItems" in draft.VALIDATORS
    rules = [key for key in part if key not in _REMARKS and not key.startswith("x-")]
    for keyword in rules:
        reader = _READ_BY.get(keyword) if is_recent or "Contains" not in keyword else None
        if keyword not in draft.VALIDATORS and not (reader in part and reader in draft.VALIDATORS):
            yield (
                f"{_shown(keyword)} would have no effect where the schema has it.",
                "Mend its spelling or '$schema', or take it out. Fields go under 'properties'.",
            )
    if "$ref" in part and len(rules) > 1 and not is_recent:
        yield "this draft ignores the keywords beside a '$ref'.", "Put them in an 'allOf' with it."
    if "format" in part and part["format"] not in FORMATS.checkers:
        yield (
            f"the format {_shown(part['format'])} cannot be checked.",
            f"Write a 'pattern', or use one of {', '.join(sorted(FORMATS.checkers))}.",
        )


def _pattern_problems(part: Schema) -> Iterator[Problem]:
    for pattern in (part.get("pattern", ""), *part.get("patternProperties", ())):
        try:
            if not (problem := regex_problem(UNICODE_PROPERTY.sub("a", pattern))):
                regex.compile(from_javascript(pattern))
        except regex.error as error:
            problem = error.msg
        if problem:
            yield f"a pattern in the schema is not valid ({problem}).", "Mend it."


def _inner_roots(part: Schema) -> Iterator[Problem]:
    if "$schema" in part or not str(part.get("$id", part.get("id", "#"))).startswith("#"):
        yield (
            "a part of the schema has a '$schema' or an '$id' of its own.",
            "Take it out, and refer to the part as '#/$defs/name'.",
        )


def _reference_problems(reference: Any, parts: list[Schema], draft: Any) -> Iterator[Problem]:
    if not str(reference).startswith("#"):
        yield (
            "a '$ref' points outside the schema, and no file or address is fetched.",
            "Copy that schema under '$defs', and write '#/$defs/name'.",
        )
    root = specification_with(draft.META_SCHEMA["$schema"]).create_resource(parts[0])
    try:
        found = Registry().resolver_with_root(root).lookup(reference).contents
    except (Unresolvable, ValueError, TypeError):
        found = None
    if not isinstance(found, bool) and not any(found is part for part in parts):
        yield "a '$ref' points to no part of the schema.", "Write it like '#/$defs/name'."


def _shown(name: str) -> str:
    """Errors are not masked, and a slip in YAML can make a key of someone's text."""
    return f"'{name}'" if re.fullmatch(r"(?!.*\d{4})[\w$.\[\]-]{1,120}", name) else "one place"
