"""OpenTelemetry's GenAI events that hold one message each, and the model call that they make up.

The shapes are those of the GenAI semantic conventions 1.30, as written by
opentelemetry-instrumentation-openai-v2: an event for each message of the request, then
`gen_ai.choice` for the answer.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from baremo.formats.json_values import JsonObject, as_record, first
from baremo.stages.ingest.calls import Call, exchange

CHOICE = "gen_ai.choice"
ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
# How many other model calls may be logged between the events of one.
_OPEN_CALLS = 2000


def event_call(name: str, body: JsonObject) -> Call | None:
    """One event as a part of a call, for `join_events`. None for any other log record."""
    if name == CHOICE:
        message = as_record(body.get("message")) or {"content": first(body, "content", "message")}
        return Call(event=(name, {"tool_calls": body.get("tool_calls")} | message))
    if name not in ROLES:
        return None
    content = body.get("content")
    # Google's instrumentation puts a whole message there, and calls every one the user's.
    is_message = isinstance(content, dict) and "parts" in content
    message = {"role": "user"} | as_record(content) if is_message else body | {"role": ROLES[name]}
    return Call(exchange([message]).question, event=(name, message))


def join_events(calls: Iterable[Call]) -> Iterator[Call]:
    """The same calls, with the events of each span joined into one. An exporter may split them."""
    waiting: dict[tuple[str | None, str | None], list[Call]] = {}
    for call in calls:
        if call.event is None:
            yield call
            continue
        (name, message), span = call.event, (call.trace, call.span)
        if name == CHOICE:
            yield from _joined(waiting.pop(span, []), message)
        else:
            waiting.setdefault(span, []).append(call)
        if len(waiting) > _OPEN_CALLS:
            yield from _joined(waiting.pop(next(iter(waiting))), {})
    for events in waiting.values():
        yield from _joined(events, {})


def _joined(events: list[Call], answer: JsonObject) -> Iterator[Call]:
    if asked := next((one for one in reversed(events) if one.question), None):
        call = exchange([one.event[1] for one in events if one.event], answer)
        yield replace(
            asked, history=call.history, answer=call.answer, continues=call.continues, event=None
        )
