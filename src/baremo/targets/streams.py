"""A streamed reply, assembled. One that may have been cut is never an answer."""

import re
from contextlib import aclosing
from itertools import pairwise

from baremo.config.target import HttpTargetConfig
from baremo.domain.answers import Missing
from baremo.providers.shapes import finish_reason
from baremo.targets.documents import as_text, parse
from baremo.targets.events import Event, EventReader, Framing
from baremo.targets.paths import find
from baremo.targets.replies import Reply, is_standard_path
from baremo.targets.stream_shapes import rebuilt, standard_text
from baremo.transport.client import Stream
from baremo.transport.errors import TransportFault
from baremo.transport.text import excerpt

_DONE = "[DONE]"
_END_KINDS = (
    *("done", "end", "finish", "finished", "complete", "completed", "stop", "close", "final"),
    *("message_stop", "message_end", "response.completed"),
)
_NOT_THE_ANSWER = re.compile(
    r"(?<![a-z])(ping|heartbeat|status|think|reasoning|metadata|tool|function|source|context)"
)
_USUAL_PATHS = ("answer", "message.content", "delta", "token", "text", "content", "response")


class StreamReader:
    def __init__(self, config: HttpTargetConfig) -> None:
        self._config = config
        self._marks_its_end = False

    async def read(self, stream: Stream, framing: Framing) -> Reply | Missing:
        events, broken = await self._events(stream, framing)
        if failure := next(filter(None, map(_error_in, events)), None):
            return Missing(f"the stream reported an error: {excerpt(failure)}")
        if broken:
            raise _cut("the stream holds an event whose JSON is cut short")
        self._require_end(events, stream)
        return self._assembled([e for e in events if not self._is_marker(e)], stream.seconds)

    async def _events(self, stream: Stream, framing: Framing) -> tuple[list[Event], bool]:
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
            return flagged or event.data == marker or marker in event.kinds
        return bool(event.data == _DONE)

    def _is_marker(self, event: Event) -> bool:
        return isinstance(event.data, str) and (self._is_last(event) or _ends(event))

    def _require_end(self, events: list[Event], stream: Stream) -> None:
        marker = self._config.stream_end
        if _finished(events) if not marker else any(map(self._is_last, events)):
            self._marks_its_end = True
        elif marker or not events or any(map(_promises_an_end, events)):
            raise _cut("the stream was cut before its last event")
        elif marker is None and self._marks_its_end:
            raise _cut("the stream lacks the last event that its other replies have")
        elif marker is None and not _is_delimited(stream):
            raise _cut(
                "the stream ended with no known last event, so it may have been cut; name that "
                "event in `stream_end`, or set stream_end = false if there is none"
            )

    def _assembled(self, events: list[Event], seconds: float) -> Reply:
        documents = [event.data for event in events]
        path = self._config.answer
        if (path is None or is_standard_path(path)) and (whole := rebuilt(documents)):
            first = next((event.seconds for event in events if standard_text(event.data)), None)
            return Reply([whole, *documents], seconds, None, first)
        pieces = _pieces([event for event in events if self._may_answer(event)], path)
        if not pieces:
            return Reply(documents, seconds, streamed=True)
        first = next((event.seconds for text, event in pieces if text), None)
        return Reply(documents, seconds, _joined(pieces), first, streamed=True)

    def _may_answer(self, event: Event) -> bool:
        if self._config.answer_event:
            return self._config.answer_event in (event.kinds or ("message",))
        return not any(map(_NOT_THE_ANSWER.search, event.kinds))


def _pieces(events: list[Event], path: str | None) -> list[tuple[str, Event]]:
    """At `path`, or at the first usual one with text: an empty field must not hide a later one."""
    empty: list[tuple[str, Event]] = []
    for candidate in (path,) if path else (*_USUAL_PATHS, "."):
        values = ((find(event.data, candidate), event) for event in events)
        pieces = [(text, event) for text, event in values if isinstance(text, str)]
        if any(text for text, _ in pieces):
            return _unquoted(pieces) if candidate == "." else pieces
        empty = empty or pieces
    return empty


def _unquoted(pieces: list[tuple[str, Event]]) -> list[tuple[str, Event]]:
    """Bare tokens may each be a JSON string."""
    parsed = [(parse(text), event) for text, event in pieces]
    return parsed if all(isinstance(text, str) for text, _ in parsed) else pieces


def _joined(pieces: list[tuple[str, Event]]) -> str:
    """Most streams send what is new. Some send all so far, or close with the whole text."""
    texts = [text for text, _ in pieces if text]
    if len(set(texts)) > 2 and all(later.startswith(text) for text, later in pairwise(texts)):
        return texts[-1]
    may_repeat = len(texts) > 2 or (len(texts) == 2 and _ends(pieces[-1][1]))
    if may_repeat and "".join(texts[:-1]).strip() == texts[-1].strip():
        return texts[-1]
    return "".join(texts)


def _finished(events: list[Event]) -> bool:
    """The last event that speaks of the end decides: an agent may finish many steps."""
    for event in reversed(events):
        if _ends(event):
            return True
        if _promises_an_end(event):
            return False
    return False


def _ends(event: Event) -> bool:
    if event.data == _DONE or any(kind.lower() in _END_KINDS for kind in event.kinds):
        return True
    return find(event.data, "done") is True or bool(finish_reason(event.data))


def _promises_an_end(event: Event) -> bool:
    return (
        isinstance(find(event.data, "choices.0.delta"), dict)
        or find(event.data, "done") is False
        or any(kind in ("message_start", "response.created") for kind in event.kinds)
    )


def _is_delimited(stream: Stream) -> bool:
    """Whether HTTP itself would have told of a cut."""
    chunked = "chunked" in stream.headers.get("transfer-encoding", "").lower()
    return chunked or "content-length" in stream.headers


def _error_in(event: Event) -> str | None:
    error = event.data.get("error") if isinstance(event.data, dict) else None
    if "error" in event.kinds or "response.failed" in event.kinds:
        return as_text(error or event.data) or "no detail"
    return as_text(error) if error and not any("tool" in kind for kind in event.kinds) else None


def _cut(cause: str) -> TransportFault:
    return TransportFault(cause, sent=True)
