"""Rasa's events: from a tracker, an event broker, or the `events` table of an SQL tracker store.

The shapes are those of `Event.as_dict`, `SQLTrackerStore` and `SQLEventBroker` in Rasa's source.
"""

import re

from baremo.formats.json_values import JsonObject, as_id, as_record, clean_text
from baremo.stages.ingest.calls import ChatMessage, Format, Speaker
from baremo.stages.ingest.log_formats.times import parse_time

_SPEAKERS = {"user": Speaker.USER, "bot": Speaker.BOT, "agent": Speaker.AGENT}
_RESTARTS = ("restart", "session_started")
_OTHER_EVENTS = (
    *("action", "slot", "reset_slots", "rewind", "undo", "followup", "pause", "resume"),
    *("active_loop", "loop_interrupted", "form", "action_execution_rejected", "entities"),
    *("user_featurization", "reminder", "cancel_reminder", "stack", "session_ended"),
    *("flow_started", "flow_completed", "flow_interrupted", "flow_resumed", "flow_cancelled"),
)
# A button's payload, such as `/inform{"plan": "basic"}`, or an intent that a program triggered.
_COMMAND = re.compile(r"/[\w.+-]+(@[\d.]+)?\s*([{(].*)?|EXTERNAL: \S+", re.DOTALL)


def _event(record: JsonObject) -> JsonObject:
    """A table's row holds the event as JSON."""
    return record if "event" in record else as_record(record.get("data"))


def _is_rasa(record: JsonObject) -> bool:
    event = _event(record)
    name = str(event.get("event"))
    if name in _SPEAKERS:
        return "text" in event and ("timestamp" in event or "type_name" in record)
    return name in _RESTARTS or name in _OTHER_EVENTS or name == record.get("type_name")


def _rasa_messages(record: JsonObject) -> list[ChatMessage]:
    event, sender = _event(record), as_id(record["sender_id"])
    name, text = str(event["event"]), clean_text(event.get("text"))
    time = parse_time(event.get("timestamp"))
    if name in _RESTARTS or (name == "user" and text in ("/restart", "/session_start")):
        return [ChatMessage(sender, Speaker.OTHER, None, time, restarts=True)]
    if name not in _SPEAKERS:
        return []
    is_command = name == "user" and _COMMAND.fullmatch(text or "") is not None
    return [ChatMessage(sender, _SPEAKERS[name], text, time, user=sender, counted=is_command)]


RASA = Format("rasa", ("sender_id",), _is_rasa, _rasa_messages)
