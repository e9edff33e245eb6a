"""Records that only hold other records: lists, API pages, Rasa trackers, conversations by id."""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from baremo.formats.json_values import JsonObject, as_records, first
from baremo.sources.base import Record
from baremo.stages.ingest.log_formats.transcripts import listed_messages, session_of

# The keys under which an API or an exporter lists its records.
_TRACE_LISTS = ("spans", "runs", "traces", "observations")
_LISTS = (
    *(*_TRACE_LISTS, "data", "logs", "records", "items", "results", "rows", "events", "logEvents"),
    *("entries", "hits", "conversations", "questions", "payload", "feedback_data"),
    *("sessions", "chats", "threads", "conversaciones", "sesiones"),
)
_PROSE = re.compile(r"[^\W\d] [^\W\d]")
_LIKE_AN_ID = re.compile(r"[\d@]")


def inner_records(record: Record, value: Any) -> Iterable[Record] | None:
    """The records inside one that no format reads. None if it is not a container."""
    if isinstance(value, dict) and "sender_id" in value and _is_tracker(value):
        return _tracker_events(record.line, value)
    items = _items_of(value)
    if items is None and isinstance(value, dict):
        items = _message_rows(record, value) or _keyed_by_id(value)
    return None if items is None else (Record.of(record.line, item) for item in items)


def _is_tracker(record: JsonObject) -> bool:
    return any("event" in event for event in as_records(record.get("events"))[:1])


def _tracker_events(line: int, tracker: JsonObject) -> Iterator[Record]:
    """Each event as a row of Rasa's table. It is known by its own JSON, whatever holds it."""
    for event in as_records(tracker["events"]):
        row = event | {"sender_id": tracker["sender_id"], "type_name": event.get("event")}
        yield Record(line, Record.of(line, event).raw, row)


def _items_of(record: Any) -> list[Any] | None:
    """The records in a list, or in an API's page: an object with a list and no prose beside it."""
    if isinstance(record, dict):
        name = next((name for name in _LISTS if _holds_list(record.get(name))), None)
        beside = (value for key, value in record.items() if key != name)
        if name is None or (name not in _TRACE_LISTS and any(map(_has_prose, beside))):
            return None
        record = [record[name]] if isinstance(record[name], dict) else record[name]
    if not isinstance(record, list) or not all(isinstance(item, dict) for item in record[:1]):
        return None
    return record


def _holds_list(value: Any) -> bool:
    inner = (value.get(name) for name in _LISTS) if isinstance(value, dict) else (value,)
    return any(isinstance(each, list) for each in inner)


def _has_prose(value: Any) -> bool:
    values = value.values() if isinstance(value, dict) else (value,)
    return any(isinstance(each, str) and _PROSE.search(each) for each in values)


def _message_rows(record: Record, value: JsonObject) -> list[JsonObject]:
    """A conversation whose speakers are not known, as rows that `[ingest.fields]` can map."""
    session = session_of(value) or str(zlib.crc32(record.raw))
    return [{"conversation_id": session} | row for row in listed_messages(value)]


def _keyed_by_id(record: JsonObject) -> list[JsonObject] | None:
    """The conversations in `{id: conversation}`, which may itself be under a list's usual key."""
    inner = first(record, *_LISTS)
    keyed = inner if isinstance(inner, dict) else record
    if not keyed or not all(isinstance(value, dict | list) for value in keyed.values()):
        return None
    if not all(map(_LIKE_AN_ID.search, keyed)) and not all(map(_has_messages, keyed.values())):
        return None
    return [_conversation(key, value) for key, value in keyed.items()]


def _has_messages(value: Any) -> bool:
    rows = listed_messages(value) if isinstance(value, dict) else as_records(value)
    return len(rows) > 1 if isinstance(value, list) else bool(rows)


def _conversation(key: str, value: JsonObject | list[Any]) -> JsonObject:
    """Under `turns`, a list of messages cannot be taken for the request of one model call."""
    if isinstance(value, list):
        return {"conversation_id": key, "turns": value}
    renamed = {"turns" if name == "messages" else name: inner for name, inner in value.items()}
    return {"conversation_id": key} | renamed
