"""Span attributes in their three spellings: OTLP's typed pairs, dotted keys, nested objects."""

from typing import Any

from baremo.stages.ingest.calls import Record
from baremo.stages.ingest.limits import WRAPPINGS
from baremo.stages.ingest.values import as_record, as_records, embedded_json


def attributes_of(holder: Record) -> Record:
    """A span's or an event's attributes, by dotted key."""
    written = embedded_json(holder.get("attributes"))
    found = _pairs(written, 0) if isinstance(written, list) else flattened(as_record(written))
    for column, value in holder.items():
        if column.startswith("attributes.") and value is not None:
            found |= flattened({column.removeprefix("attributes."): value})
    return found


def flattened(nested: Record, prefix: str = "", depth: int = 0) -> Record:
    flat: Record = {}
    for key, value in nested.items():
        if isinstance(value, dict) and depth < WRAPPINGS:
            flat |= flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            flat[prefix + key] = value
    return flat


def numbered(attributes: Record, name: str) -> list[Record]:
    """The list that is written whole under `name`, or spread as `name.0.key`, `name.1.key`."""
    if whole := as_records(attributes.get(name)):
        return [flattened(item) for item in whole]
    prefix = f"{name}."
    items: dict[int, Record] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            number, _, rest = key.removeprefix(prefix).partition(".")
            if number.isdecimal() and len(number) < 10:
                items.setdefault(int(number), {})[rest] = value
    return [items[number] for number in sorted(items)]


def untyped(value: Any, depth: int = 0) -> Any:
    """OTLP's AnyValue as plain JSON."""
    if not isinstance(value, dict) or len(value) != 1 or depth > WRAPPINGS:
        return value
    ((kind, inner),) = value.items()
    if kind in ("arrayValue", "array_value"):
        return [untyped(item, depth + 1) for item in as_records(as_record(inner).get("values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _pairs(as_record(inner).get("values"), depth + 1)
    return inner if kind.endswith(("Value", "_value")) else value


def _pairs(pairs: Any, depth: int) -> Record:
    return {str(pair.get("key")): untyped(pair.get("value"), depth) for pair in as_records(pairs)}
