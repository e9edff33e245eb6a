"""Saved conversations, one a record: ShareGPT's `{conversations: [{from, value}]}` and the like.

ShareGPT's shape is that of the data sets in the repositories of FastChat and LLaMA-Factory.
"""

import re
import zlib
from collections.abc import Callable, Sequence

from baremo.formats.json_values import JsonObject, as_id, as_records, first
from baremo.formats.messages.logged import messages_in
from baremo.sources.field_names import (
    RECIPIENT_NAMES,
    SESSION_NAMES,
    TEXT_NAMES,
    USUAL_NAMES,
    plain_words,
    usual_fields,
)
from baremo.stages.ingest.calls import Call, ChatMessage, Format, Speaker
from baremo.stages.ingest.log_formats.speakers import speaker_named

_LISTS = (
    *("messages", "conversations", "conversation", "chat", "chat_messages", "turns", "dialog"),
    *("dialogue", "transcript", "mensajes", "conversacion", "turnos", "mensagens", "conversa"),
)
_HISTORIES = ("history", "chat_history", "historial")
_ABOUT_A_CONVERSATION = re.compile(r".*(id|Id|_at|At)|title|titulo|user|channel|canal")
_SPEAKER_FIELDS = ("role", "rol", "from", "de", "origen", "type", "tipo")
_SHAREGPT_SPEAKERS = {"bard": Speaker.BOT, "bing": Speaker.BOT, "observation": Speaker.OTHER}
_CALL_FIELDS = ("request", "request_body", "response_body", "responseBody")


def listed_messages(record: JsonObject) -> list[JsonObject]:
    """The record's messages, which a key-value store may hold by their ids."""
    held = first(record, *_LISTS)
    if held is None and first(record, *_HISTORIES) and not _may_hold_question(record):
        held = first(record, *_HISTORIES)
    if isinstance(held, dict):
        held = first(held, *_LISTS) or list(held.values())
    if held is None:  # as sharegpt.com wrote them
        return [row for row in as_records(record.get("items")) if {"from", "value"} <= row.keys()]
    return as_records(held)


def saved_messages(record: JsonObject) -> list[JsonObject]:
    """Like `listed_messages`, but none for a model call, whose earlier messages are history."""
    fields = usual_fields(tuple(record))
    if "question" in fields or "answer" in fields or first(record, *_CALL_FIELDS):
        return []
    rows = listed_messages(record)
    return [] if not rows or _is_request(record, rows) else rows


def is_dialogue(rows: list[JsonObject]) -> bool:
    """Whether every speaker is known, and one is the user."""
    speakers = set(map(_speaker, rows))
    return Speaker.USER in speakers and None not in speakers


def has_several_sessions(record: JsonObject, rows: list[JsonObject]) -> bool:
    """Whether it is an API's page of messages, and not one conversation."""
    names = (
        SESSION_NAMES + RECIPIENT_NAMES if session_of(record) is None else USUAL_NAMES["session"]
    )
    return any(
        len({as_id(row.get(name)) for row in rows} - {None}) > 1
        for name in rows[0]
        if plain_words(name) in names
    )


def _may_hold_question(record: JsonObject) -> bool:
    """Beside a history, a text under an unknown name may be the question that follows it."""
    known = (*usual_fields(tuple(record)).values(), *_HISTORIES)
    return any(
        isinstance(value, str) and name not in known and not _ABOUT_A_CONVERSATION.fullmatch(name)
        for name, value in record.items()
    )


def session_of(record: JsonObject) -> str | None:
    name = usual_fields(tuple(record)).get("session")
    return (as_id(record[name]) if name else None) or as_id(first(record, "id", "_id", "uuid"))


def _is_transcript(record: JsonObject) -> bool:
    rows = saved_messages(record)
    return is_dialogue(rows) and not has_several_sessions(record, rows)


def _is_request(record: JsonObject, rows: list[JsonObject]) -> bool:
    """A saved conversation has a title, or an id and either its last answer or times."""
    if "messages" not in record or "role" not in rows[0] or first(record, "title", "titulo"):
        return False
    if "model" in record or session_of(record) is None:
        return True
    return _speaker(rows[-1]) is not Speaker.BOT and "time" not in usual_fields(tuple(rows[0]))


def _speaker(row: JsonObject) -> Speaker | None:
    usual = usual_fields(tuple(row)).get("speaker")
    written = first(row, "role", usual or "", *_SPEAKER_FIELDS)
    if not isinstance(written, str):
        return None
    return speaker_named(written) or _SHAREGPT_SPEAKERS.get(written)


def _text(row: JsonObject) -> str | None:
    content = first(row, *TEXT_NAMES, "value", "parts")
    return messages_in([row if content is None else {"role": "user", "content": content}])[0][1]


def _transcript_messages(record: JsonObject) -> list[ChatMessage]:
    """They have no session, so they are joined alone. An id stands for all that was said so far."""
    session, said, messages = session_of(record), 0, []
    for row in listed_messages(record):
        speaker, text = _speaker(row) or Speaker.OTHER, _text(row)
        said = zlib.crc32(f"{speaker} {text}".encode(errors="replace"), said)
        messages.append(ChatMessage(None, speaker, text, id=session and f"{session} {said}"))
    return messages


def add_envelopes(
    messages: Sequence[Call | ChatMessage],
    record: JsonObject,
    add: Callable[[Call | ChatMessage, JsonObject], None],
) -> None:
    """Give each message its own time, user and feedback, or else the conversation's."""
    whole = ChatMessage(None, Speaker.OTHER, None)
    add(whole, record)
    for message, row in zip(messages, listed_messages(record), strict=True):
        add(message, row)
        message.user = whole.user or message.user
    if not any(message.time for message in messages):
        for message in messages:
            message.time = whole.time
    if whole.rating or whole.liked is not None:
        last = messages[-1]
        last.rating, last.liked, last.comment = whole.rating, whole.liked, whole.comment


TRANSCRIPT = Format(
    "conversation", (*_LISTS, *_HISTORIES, "items"), _is_transcript, _transcript_messages
)
