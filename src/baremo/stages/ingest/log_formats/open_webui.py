"""Open WebUI's exports of chats and of feedback. A chat is a tree, since any turn can be redone.

The shapes are those of "Chat Export Format" in its documentation, and of
backend/open_webui/models/feedbacks.py in its source.
"""

import re
from collections.abc import Iterator

from baremo.formats.json_values import JsonObject, as_id, as_list, as_object, as_record, clean_text
from baremo.formats.messages.content import without_thinking
from baremo.formats.messages.logged import answer_in, dialogue, messages_in
from baremo.formats.paths import at
from baremo.stages.ingest.calls import Call, Format
from baremo.stages.ingest.extract import HISTORY_TURNS
from baremo.stages.ingest.log_formats.times import parse_time

_RATINGS = {"1": True, "-1": False}
# How it keeps a model's reasoning and tool calls inside an answer.
_DETAILS = re.compile(
    r'<details type="(?:reasoning|tool_calls|code_interpreter)".*?(?:</details>|\Z)', re.DOTALL
)


def _tree(record: JsonObject) -> JsonObject:
    """The messages by id. Feedback holds a snapshot of the chat, and an old export is the chat."""
    holder = as_record(as_record(record.get("snapshot")).get("chat")) or record
    chat = as_record(holder.get("chat")) or holder
    return as_object(as_object(chat.get("history")).get("messages"))


def _open_webui_calls(record: JsonObject) -> Iterator[Call]:
    tree = {key: dict(as_object(message)) for key, message in _tree(record).items()}
    if "snapshot" in record and (rated := tree.get(str(at(record, "meta.message_id")))):
        rated["annotation"] = record.get("data")
    for key, message in tree.items():
        if message.get("role") == "user" and (question := _said(message)):
            reply = _reply_to(message, tree)
            annotation = as_record(reply.get("annotation"))
            time = parse_time(message.get("timestamp"))
            # One turn more than is kept shows whether the first one answers a request for a secret.
            earlier = _earlier(message, tree, HISTORY_TURNS + 1)
            yield Call(
                question=question,
                history=dialogue((str(one.get("role")), _said(one)) for one in earlier),
                answer=_said(reply),
                time=time or parse_time(record.get("created_at")),
                user=as_id(record.get("user_id")),
                liked=_liked(reply),
                comment=clean_text(annotation.get("comment") or annotation.get("reason")),
                trace=f"{key} {time or record.get('id')}",
            )


def _said(message: JsonObject) -> str | None:
    if message.get("role") == "user":
        return messages_in([message])[0][1]
    text = answer_in(message.get("content")) or answer_in(message.get("output"))
    return clean_text((without_thinking(_DETAILS.sub("", text or "")) or "").strip())


def _liked(reply: JsonObject) -> bool | None:
    return _RATINGS.get(str(as_record(reply.get("annotation")).get("rating")))


def _reply_to(message: JsonObject, tree: JsonObject) -> JsonObject:
    """Of several answers, one that was disliked, or else one that was liked, or else the last."""
    replies = [tree.get(str(key), {}) for key in reversed(as_list(message.get("childrenIds")))]
    replies = [one for one in replies if one.get("role") == "assistant"]
    return min(replies, key=lambda one: (False, True, None).index(_liked(one)), default={})


def _earlier(message: JsonObject, tree: JsonObject, turns: int) -> list[JsonObject]:
    """The last turns of the message's own branch."""
    branch: list[JsonObject] = []
    while len(branch) < turns and (message := tree.get(str(message.get("parentId")), {})):
        branch.append(message)
    return branch[::-1]


OPEN_WEBUI = Format(
    "open-webui", ("chat", "history", "snapshot"), lambda one: bool(_tree(one)), _open_webui_calls
)
