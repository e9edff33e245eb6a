"""Chatwoot's messages: from its API, its webhooks or its `messages` table, or in a conversation.

The shapes are those of app/models/message.rb and app/views/api/v1/models/_message.json.jbuilder
in Chatwoot's source.
"""

from baremo.formats.json_values import JsonObject, as_id, as_record, as_records, clean_text, first
from baremo.formats.paths import at
from baremo.stages.ingest.calls import ChatMessage, Format, Speaker
from baremo.stages.ingest.log_formats.times import parse_time

_NAMES = ("incoming", "outgoing", "activity", "template")
# Webhooks write a message type's name, and everything else its number.
_TYPES = {written: name for number, name in enumerate(_NAMES) for written in (name, str(number))}
_SURVEY_ANSWERS = {"1": False, "2": False, "4": True, "5": True}


def _listed(record: JsonObject) -> list[JsonObject]:
    return [record] if "message_type" in record else as_records(record.get("messages"))


def _is_chatwoot(record: JsonObject) -> bool:
    return any(
        as_id(message.get("message_type")) in _TYPES
        and "content" in message
        and any(name in message for name in ("private", "inbox_id", "inbox", "content_attributes"))
        for message in _listed(record)[:1]
    )


def _chatwoot_messages(record: JsonObject) -> list[ChatMessage]:
    return [_message(message, None if message is record else record) for message in _listed(record)]


def _message(record: JsonObject, outer: JsonObject | None) -> ChatMessage:
    conversation = outer or as_record(record.get("conversation"))
    attributes = as_record(record.get("content_attributes"))
    survey = as_record(at(attributes, "submitted_values.csat_survey_response"))
    sender = as_record(first(record, "sender", "contact"))
    kind = _TYPES.get(str(as_id(record.get("message_type"))))
    is_private = str(record.get("private")).lower() in ("true", "t", "1")
    is_said = not (is_private or kind == "activity" or attributes.get("deleted"))
    number = as_id(record.get("id"))
    session = as_id(record.get("conversation_id") or first(conversation, "display_id", "id"))
    return ChatMessage(
        session=session,
        speaker=_speaker(kind, record.get("sender_type") or sender.get("type")),
        text=clean_text(record.get("content")) if is_said else None,
        time=parse_time(record.get("created_at")),
        user=as_id(sender.get("id") or first(record, "sender_id", "contact_id")),
        liked=_SURVEY_ANSWERS.get(str(survey.get("rating"))),
        comment=clean_text(survey.get("feedback_message")),
        position=int(number) if number and number.isdecimal() and len(number) < 20 else None,
        id=number and f"{session} {number}",
    )


def _speaker(kind: str | None, sender_type: object) -> Speaker:
    """Chatwoot's "user" is one of the team's agents. A template is a greeting or a survey."""
    if kind == "outgoing":
        return Speaker.AGENT if str(sender_type).lower() == "user" else Speaker.BOT
    return Speaker.USER if kind == "incoming" else Speaker.OTHER


CHATWOOT = Format("chatwoot", ("message_type", "messages"), _is_chatwoot, _chatwoot_messages)
