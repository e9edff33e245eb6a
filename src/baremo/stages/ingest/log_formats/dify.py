"""Dify's messages, each a question with its answer: from its APIs and its three exports.

The shapes are those of fields/message_fields.py, services/feedback_service.py, and
message_export_service.py and log_export_service.py in services/retention/conversation, all under
api/ in Dify's source.
"""

import re

from baremo.formats.json_values import JsonObject, as_id, as_record, as_records, clean_text, first
from baremo.formats.messages.content import without_thinking
from baremo.stages.ingest.calls import ChatMessage, Format, Speaker, exchange
from baremo.stages.ingest.log_formats.times import parse_time

_SHAPES = (
    {"conversation_id", "query", "answer", "inputs"},
    {"message_id", "user_input", "app_response"},
    {"message_id", "user_query", "ai_response", "feedback_id"},
)
_USERS = ("from_end_user_id", "end_user_id", "from_account_id", "account_id", "user_id", "user")
_RATINGS = {"like": True, "dislike": False}
# The feedback export cuts a longer answer, and ends it with three dots.
_FEEDBACK_ANSWER_CHARACTERS = 500
# The log export writes an apostrophe before what a spreadsheet would take for a formula.
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")


def _dify_messages(record: JsonObject) -> list[ChatMessage]:
    message_id = as_id(first(record, "message_id", "id"))
    session = as_id(record.get("conversation_id")) or message_id
    answer = without_thinking(_text(record, "answer", "app_response", "ai_response") or "")
    if "feedback_id" in record:
        session = message_id  # the turns that nobody rated are missing, so it has no history
        answer = answer if len(record["ai_response"] or "") <= _FEEDBACK_ANSWER_CHARACTERS else None
    feedback = _feedback(record)
    time = parse_time(first(record, "created_at", "message_date"))
    user = as_id(first(record, *_USERS) or first(feedback, *_USERS))
    asked = ChatMessage(session, Speaker.USER, _question(record), time, user)
    asked.id = message_id and f"{session} {message_id}"
    reply = ChatMessage(session, Speaker.BOT, clean_text(answer), time)
    reply.id = message_id and f"{asked.id} answer"
    reply.liked = _RATINGS.get(str(feedback.get("rating")))
    reply.comment = clean_text(feedback.get("content"))
    if time:
        asked.position, reply.position = 0, 1
    return [asked, reply]


def _text(record: JsonObject, *names: str) -> str | None:
    text = clean_text(first(record, *names))
    return text and _FORMULA_GUARD.sub("", text)


def _question(record: JsonObject) -> str | None:
    """An application with a form has its input variables in place of a query."""
    if query := _text(record, "query", "user_query"):
        return query
    inputs = _text(record, "user_input")
    return exchange(inputs or record.get("inputs")).question or inputs


def _feedback(record: JsonObject) -> JsonObject:
    """The end user's feedback, or else an administrator's."""
    listed = as_records(first(record, "feedbacks", "feedback"))
    if listed:
        return next((one for one in listed if one.get("from_source") == "user"), listed[0])
    return as_record(record.get("feedback")) or {
        "rating": first(record, "feedback_rating_raw", "feedback_rating"),
        "content": first(record, "feedback_content", "feedback_comment"),
    }


DIFY = Format(
    "dify",
    ("inputs", "app_response", "feedback_id"),
    lambda record: any(shape <= record.keys() for shape in _SHAPES),
    _dify_messages,
)
