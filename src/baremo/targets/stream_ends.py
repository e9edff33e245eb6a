"""Whether a stream came to its end, and whether that end was a good one."""

from collections.abc import Collection, Iterator
from typing import Any

from baremo.domain.answers import Missing
from baremo.providers.shapes import as_object
from baremo.targets.documents import as_text
from baremo.targets.endings import broken_off, endings_in, failed, failures_in
from baremo.targets.event_names import Kind, is_of_a_step, kind_of
from baremo.targets.events import Event
from baremo.targets.paths import find

DONE = "[DONE]"
_ENDS = (
    *("done", "end", "finish", "finished", "complete", "completed", "stop", "close", "final"),
    *("fin", "message_stop", "message_end", "stream_end", "response.completed", "run_finished"),
    "workflow_finished",
)
# In these protocols a [DONE], or the end of one step, is not yet the end of the reply.
_CLOSED_BY = {
    "RUN_STARTED": ("RUN_FINISHED",),
    "response.created": ("response.completed",),
    "content_block_start": ("message_stop",),
    "start-step": ("finish",),
    "text-start": ("text-end", "finish"),
}
_OPENINGS = (
    *("start", "message_start", "message-start", "content_block_", "text-delta", "response."),
    *("TEXT_MESSAGE_", "TOOL_CALL_", "workflow_started"),
)
_REASONS = ("reason", "status", "outcome", "outcome.type", "data.status")
# AG-UI's interrupt waits for the user, and Dify's partial success has handled a node's fault.
_GOOD_REASONS = (
    *("ok", "success", "succeeded", "done", "end", "finished", "interrupt", "partial-succeeded"),
)


def bad_ending(events: list[Event], also: Collection[str]) -> Missing | None:
    stated = [ending for event in events for ending in _endings(event)]
    return broken_off(stated, also) or failed(_failures(events), also)


def is_finished(events: list[Event], also: Collection[str]) -> bool:
    """The last event that speaks of the end decides: an agent may finish many steps."""
    last = {kind: at for at, event in enumerate(events) for kind in event.kinds}
    for opening, closings in _CLOSED_BY.items():
        if opening in last and all(last.get(closing, -1) < last[opening] for closing in closings):
            return False
    for event in reversed(events):
        if ends(event) or any(kind in also for kind in event.kinds):
            return True
        if promises_an_end(event):
            return False
    return False


def is_left_open(events: list[Event]) -> bool:
    """Whether these events leave their ending null, and never come to state it."""
    endings = [ending for event in events for ending in endings_in(event.data)]
    return bool(endings) and not any(endings)


def ends(event: Event) -> bool:
    if event.data == DONE or _is_named_an_end(event) or find(event.data, "done") is True:
        return True
    return not is_of_a_step(event.kinds) and any(endings_in(event.data))


def promises_an_end(event: Event) -> bool:
    data = as_object(event.data)
    return (
        isinstance(find(data, "choices.0.delta"), dict)
        or "candidates" in data
        or data.get("done") is False
        or (data.get("event") in ("message", "agent_message") and "answer" in data)  # Dify
        or any(kind.startswith(_OPENINGS) for kind in event.kinds)
    )


def _is_named_an_end(event: Event) -> bool:
    named = any(kind.lower().replace("-", "_") in _ENDS for kind in event.titles)
    return named and not is_of_a_step(event.kinds)


def _endings(event: Event) -> Iterator[Any]:
    yield from filter(None, endings_in(event.data))
    if _is_named_an_end(event) or find(event.data, "done") is True:
        reasons = (find(event.data, path) for path in _REASONS)
        yield from (
            r for r in reasons if r and isinstance(r, str) and r.lower() not in _GOOD_REASONS
        )


def _failures(events: list[Event]) -> Iterator[str]:
    for event in events:
        if is_of_a_step(event.kinds):
            continue
        yield from failures_in(event.data)
        if kind_of(event.kinds) is Kind.FAILURE:
            yield _said_by(event)
        elif isinstance(event.data, str) and event.data.upper().startswith("[ERROR]"):
            yield event.data


def _said_by(event: Event) -> str:
    data = as_object(event.data)
    name = max(event.kinds, key=lambda kind: kind_of([kind]))
    detail = event.data and (len(data) != 1 or name not in data.values())
    return f"{name}: {as_text(event.data)}" if detail else name
