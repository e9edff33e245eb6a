"""Reads a streamed reply to its end. One that may have been cut is never an answer."""

from collections.abc import Collection, Iterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from baremo.config.target import HttpTargetConfig
from baremo.domain.answers import Missing
from baremo.formats.json_values import as_object
from baremo.formats.messages.content import text_of
from baremo.formats.messages.streamed import as_one_reply
from baremo.formats.paths import find
from baremo.net.errors import TransportFault
from baremo.runtime.excerpt import excerpt
from baremo.targets.replies.events import (
    Event,
    EventKind,
    EventReader,
    Framing,
    is_about_a_step,
    kind_of,
)
from baremo.targets.replies.failures import bad_ending, endings_in, failure, failures_in
from baremo.targets.replies.reader import Reply
from baremo.targets.replies.stream_text import answer_pieces, joined

if TYPE_CHECKING:
    from baremo.net.transport import Stream

_DONE = "[DONE]"
_END_NAMES = (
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
# An event whose name starts so belongs to a protocol that marks its end.
_OPENINGS = (
    *("start", "message_start", "message-start", "content_block_", "text-delta", "response."),
    *("TEXT_MESSAGE_", "TOOL_CALL_", "workflow_started"),
)
_REASON_PATHS = ("reason", "status", "outcome", "outcome.type", "data.status")
# AG-UI's interrupt waits for the user, and Dify's partial success has handled a node's fault.
_GOOD_REASONS = (
    *("ok", "success", "succeeded", "done", "end", "finished", "interrupt", "partial-succeeded"),
)
_NAME_THE_END = "name that event in `stream_end`, or set stream_end = false if there is none"


class StreamReader:
    """Serves a whole run: once one stream has marked its end, every stream must."""

    def __init__(self, config: HttpTargetConfig) -> None:
        self._config = config
        self._marks_its_end = False

    async def read(self, stream: "Stream", framing: Framing) -> Reply | Missing:
        events, broken = await self._events(stream, framing)
        if missing := _stated_failure(events, self._config.whole_endings):
            return missing
        if broken:
            raise _cut("the stream holds an event whose JSON is cut short")
        self._require_end(events, stream)
        return self._assembled([e for e in events if not self._is_marker(e)], stream.seconds)

    async def _events(self, stream: "Stream", framing: Framing) -> tuple[list[Event], bool]:
        """The events, and whether the JSON of one was cut short."""
        reader = EventReader(framing)
        events: list[Event] = []
        async with aclosing(stream.chunks()) as chunks:
            async for chunk in chunks:
                for event in reader.feed(chunk, stream.seconds):
                    events.append(event)
                    if self._is_last(event):  # the server may keep the connection open
                        return events, reader.broken
        events += reader.finish(stream.seconds)
        return events, reader.broken

    def _is_last(self, event: Event) -> bool:
        if marker := self._config.stream_end:
            flagged = isinstance(event.data, dict) and event.data.get(marker) is True
            return flagged or event.data == marker or marker in event.names
        return bool(event.data == _DONE)

    def _is_marker(self, event: Event) -> bool:
        """A bare text that ends the stream, and is no part of the answer."""
        return isinstance(event.data, str) and (self._is_last(event) or _is_an_end(event))

    def _require_end(self, events: list[Event], stream: "Stream") -> None:
        """Raises a fault, which may be retried, unless the stream surely came to its end."""
        marker, whole_endings = self._config.stream_end, self._config.whole_endings
        ended = any(map(self._is_last, events)) if marker else _is_finished(events, whole_endings)
        if ended:
            self._marks_its_end = True
        elif marker or not events or _is_left_open(events):
            raise _cut("the stream was cut before its last event")
        elif marker is False:
            return
        elif any(map(_promises_an_end, events)):
            raise _cut(f"the stream was cut before its last event; if it was not, {_NAME_THE_END}")
        elif self._marks_its_end:
            raise _cut("the stream lacks the last event that its other replies have")
        elif self._is_unknown(events[-1]) or not _is_delimited(stream):
            last = "".join(f' ("{excerpt(name)}")' for name in events[-1].names[-1:])
            raise _cut(
                f"the stream ended with no known last event{last}, so it may have been cut; "
                + _NAME_THE_END
            )

    def _is_unknown(self, event: Event) -> bool:
        is_the_answer = self._config.answer_event in event.names
        return kind_of(event.names) is EventKind.UNKNOWN and not is_the_answer

    def _assembled(self, events: list[Event], seconds: float) -> Reply | Missing:
        pieces = answer_pieces(events, self._config)
        if isinstance(pieces, Missing):
            return pieces
        written = [piece.event for piece in pieces if piece.text]
        last_text = next((at for at, e in enumerate(events) if written and e is written[-1]), 0)
        null_ending = [None] if _is_left_open(events[last_text:]) else []
        if missing := bad_ending(null_ending, self._config.whole_endings):
            return missing
        documents = [event.data for event in events]
        if whole := as_one_reply(documents):
            documents.insert(0, whole)
        text = joined(pieces) if pieces else None
        first_token_seconds = written[0].seconds if written else None
        return Reply(documents, seconds, text, first_token_seconds, streamed=True)


def _is_delimited(stream: "Stream") -> bool:
    """Whether HTTP's own framing would reveal that the reply was cut short."""
    chunked = "chunked" in stream.headers.get("transfer-encoding", "").lower()
    return chunked or "content-length" in stream.headers


def _cut(cause: str) -> TransportFault:
    return TransportFault(cause, sent=True)


def _stated_failure(events: list[Event], whole_endings: Collection[str]) -> Missing | None:
    stated = [ending for event in events for ending in _endings(event)]
    return bad_ending(stated, whole_endings) or failure(_failures(events), whole_endings)


def _is_finished(events: list[Event], whole_endings: Collection[str]) -> bool:
    """The last event that speaks of the end decides: an agent may finish many steps."""
    last = {name: at for at, event in enumerate(events) for name in event.names}
    for opening, closings in _CLOSED_BY.items():
        if opening in last and all(last.get(closing, -1) < last[opening] for closing in closings):
            return False
    for event in reversed(events):
        if _is_an_end(event) or any(name in whole_endings for name in event.names):
            return True
        if _promises_an_end(event):
            return False
    return False


def _is_left_open(events: list[Event]) -> bool:
    """Whether these events leave their ending null, and never come to state it."""
    endings = [ending for event in events for ending in endings_in(event.data)]
    return bool(endings) and not any(endings)


def _is_an_end(event: Event) -> bool:
    if event.data == _DONE or _is_named_an_end(event) or find(event.data, "done") is True:
        return True
    return not is_about_a_step(event.names) and any(endings_in(event.data))


def _promises_an_end(event: Event) -> bool:
    """Whether the event belongs to a protocol whose streams have a last event."""
    data = as_object(event.data)
    return (
        isinstance(find(data, "choices.0.delta"), dict)
        or "candidates" in data
        or data.get("done") is False
        or (data.get("event") in ("message", "agent_message") and "answer" in data)  # Dify
        or any(name.startswith(_OPENINGS) for name in event.names)
    )


def _is_named_an_end(event: Event) -> bool:
    named = any(name.lower().replace("-", "_") in _END_NAMES for name in event.titles)
    return named and not is_about_a_step(event.names)


def _endings(event: Event) -> Iterator[Any]:
    """Its finish reasons, and for a last event any reason that is not known to be good."""
    yield from filter(None, endings_in(event.data))
    if _is_named_an_end(event) or find(event.data, "done") is True:
        reasons = (find(event.data, path) for path in _REASON_PATHS)
        yield from (
            r for r in reasons if r and isinstance(r, str) and r.lower() not in _GOOD_REASONS
        )


def _failures(events: list[Event]) -> Iterator[str]:
    for event in events:
        if is_about_a_step(event.names):
            continue
        yield from failures_in(event.data)
        if kind_of(event.names) is EventKind.FAILURE:
            yield _failure_text(event)
        elif isinstance(event.data, str) and event.data.upper().startswith("[ERROR]"):
            yield event.data


def _failure_text(event: Event) -> str:
    data = as_object(event.data)
    name = max(event.names, key=lambda name: kind_of([name]))
    has_detail = event.data and (len(data) != 1 or name not in data.values())
    return f"{name}: {text_of(event.data)}" if has_detail else name
