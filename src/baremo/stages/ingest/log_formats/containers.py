"""Records that only hold other records: lists, API pages, Rasa trackers, conversations by id."""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from baremo.formats.json_values import JsonObject, as_records, first
from baremo.sources.base import Record
from baremo.sources.field_names import usual_fields
from baremo.stages.ingest.log_formats.transcripts import (
    has_several_sessions,
    is_dialogue,
    listed_messages,
    saved_messages,
    session_of,
)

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
    if isinstance(value, dict) and _is_tracker(value):
        return _tracker_events(record.line, value)
    items = _items_of(value)
    if items is None and isinstance(value, dict):
        items = _keyed_by_id(value) or _message_rows(record, value)
    return None if items is None else (Record.of(record.line, item) for item in items)


def _is_tracker(record: JsonObject) -> bool:
    has_sender = "sender_id" in record or "latest_message" in record
    return has_sender and any("event" in event for event in as_records(record.get("events"))[:1])


def _tracker_events(line: int, tracker: JsonObject) -> Iterator[Record]:
    """Each event as a row of Rasa's table. It is known by its own JSON, whatever holds it."""
    sender = tracker.get("sender_id") or session_of(tracker)
    for event in as_records(tracker["events"]):
        row = event | {"sender_id": sender, "type_name": event.get("event")}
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


def _message_rows(record: Record, value: JsonObject) -> list[JsonObject] | None:
    """Messages that are not a known conversation, as rows that `[ingest.fields]` can map."""
    rows = saved_messages(value)
    if not rows or has_several_sessions(value, rows):
        return rows or None
    own, shared = usual_fields(tuple(rows[0])), usual_fields(tuple(value))
    about = {
        shared[key]: value[shared[key]] for key in ("time", "user") if key in shared.keys() - own
    }
    about["conversation_id"] = session_of(value) or str(zlib.crc32(record.raw))
    return [about | row for row in rows]


def _keyed_by_id(record: JsonObject) -> list[JsonObject] | None:
    """The conversations in `{id: conversation}`, which may itself be under a list's usual key."""
    inner = first(record, *_LISTS)
    keyed = inner if isinstance(inner, dict) else record
    held = {key: value for key, value in keyed.items() if isinstance(value, dict | list)}
    # Any two are enough: it holds nothing else, its keys look like ids, or it holds dialogues.
    signs = (len(held) == len(keyed), _are_ids(held), all(map(_is_conversation, held.values())))
    return [_conversation(*item) for item in held.items()] if held and sum(signs) > 1 else None


def _are_ids(keys: Iterable[str]) -> bool:
    return all(map(_LIKE_AN_ID.search, keys))


def _is_conversation(value: Any) -> bool:
    return is_dialogue(listed_messages(value) if isinstance(value, dict) else as_records(value))


def _conversation(key: str, value: JsonObject | list[Any]) -> JsonObject:
    """Under `turns`, a list of messages cannot be taken for the request of one model call."""
    if isinstance(value, list) or _are_ids(value):
        return {"conversation_id": key, "turns": value}
    renamed = {"turns" if name == "messages" else name: inner for name, inner in value.items()}
    return {"conversation_id": key} | renamed
