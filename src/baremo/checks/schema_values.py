"""A JSON Schema as a check's value: how it is read, walked and masked."""

import json
from collections.abc import Iterator
from typing import Any

from baremo.checks.values import Edits, ValueType, structured
from baremo.domain.errors import InputError
from baremo.formats.literals import plain_copy
from baremo.formats.values import as_number

Schema = dict[str, Any]
# The keywords that hold a schema or a list of them, and those that hold schemas by name.
_HOLD_SCHEMAS = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "contentSchema"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
)
_NAME_SCHEMAS = (
    *("properties", "patternProperties", "dependencies", "dependentSchemas"),
    *("$defs", "definitions"),
)
_HOLD_DATA = ("const", "enum", "default", "examples", "example")
_HOLD_PROSE = ("description", "$comment")
_HOLD_A_NUMBER = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")


def parts_of(schema: Any) -> Iterator[Schema]:
    """The schema and every schema inside it, but for those that are only true or false."""
    if isinstance(schema, list):
        for item in schema:
            yield from parts_of(item)
    elif isinstance(schema, dict):
        yield schema
        for keyword, value in schema.items():
            if keyword in _HOLD_SCHEMAS:
                yield from parts_of(value)
            elif keyword in _NAME_SCHEMAS and isinstance(value, dict):
                yield from parts_of([*value.values()])


def _read(name: str, value: Any) -> Schema:
    from baremo.checks.schema_problems import schema_problem  # it loads jsonschema

    schema = plain_copy(structured(name, value))
    if not isinstance(schema, dict):
        raise InputError(
            f"the check '{name}' takes a schema, and reads no file or address.",
            "Write the schema there, like {type: object, required: [total]}.",
        )
    for part in parts_of(schema):
        # Case files keep a number such as 0.50 or 1e3 as a text.
        texts = [keyword for keyword in _HOLD_A_NUMBER if isinstance(part.get(keyword), str)]
        part |= {key: number for key in texts if (number := as_number(part[key])) is not None}
    if problem := schema_problem(json.dumps(schema)):
        raise InputError(*problem)
    return schema


def _map_schema(schema: Any, edits: Edits, field: str = "") -> Any:
    """Only values are data, with their `field` as a cue. A RUT's `type` is not a RUT."""
    if isinstance(schema, list):
        return [_map_schema(item, edits, field) for item in schema]
    if not isinstance(schema, dict):
        return _map_names(schema, edits)
    return {key: _map_keyword(key, value, edits, field) for key, value in schema.items()}


def _map_keyword(keyword: str, value: Any, edits: Edits, field: str) -> Any:
    if keyword in _HOLD_SCHEMAS:
        return _map_schema(value, edits, field)
    if keyword in _NAME_SCHEMAS:
        return {
            _map_names(name, edits): _map_schema(
                inner, edits, name if keyword == "properties" else ""
            )
            for name, inner in value.items()
        }
    if keyword in _HOLD_DATA and field:
        (masked,) = edits.data({field: value}).values()
        return masked
    if keyword in (*_HOLD_DATA, *_HOLD_PROSE) or keyword.startswith("x-"):
        return edits.data(value)
    return edits.pattern(value) if keyword == "pattern" else _map_names(value, edits)


def _map_names(value: Any, edits: Edits) -> Any:
    """A name of one word is kept, so that `required` and `$ref` still find what they name."""
    if isinstance(value, dict):
        return {_map_names(key, edits): _map_names(inner, edits) for key, inner in value.items()}
    if isinstance(value, list):
        return [_map_names(item, edits) for item in value]
    return edits.label(value) if isinstance(value, str) and not value.isalpha() else value


SCHEMA = ValueType(_read, _map_schema)
