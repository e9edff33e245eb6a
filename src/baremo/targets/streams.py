"""A streamed reply, assembled. One that may have been cut is never an answer."""

from contextlib import aclosing
from typing import TYPE_CHECKING

from baremo.config.target import HttpTargetConfig
from baremo.domain.answers import Missing
from baremo.net.errors import TransportFault
from baremo.runtime.excerpt import excerpt
from baremo.targets.endings import broken_off
from baremo.targets.event_names import Kind, kind_of
from baremo.targets.events import Event, EventReader, Framing
from baremo.targets.replies import Reply
from baremo.targets.stream_ends import (
    DONE,
    bad_ending,
    ends,
    is_finished,
    is_left_open,
    promises_an_end,
)
from baremo.targets.stream_shapes import rebuilt
from baremo.targets.stream_text import answer_pieces, joined

if TYPE_CHECKING:
    from baremo.net.transport import Stream

_NAME_THE_END = "name that event in `stream_end`, or set stream_end = false if there is none"


class StreamReader:
    def __init__(self, config: HttpTargetConfig) -> None:
        self._config = config
        self._marks_its_end = False

    async def read(self, stream: "Stream", framing: Framing) -> Reply | Missing:
        events, broken = await self._events(stream, framing)
        if failure := bad_ending(events, self._config.whole_endings):
            return failure
        if broken:
            raise _cut("the stream holds an event whose JSON is cut short")
        self._require_end(events, stream)
        return self._assembled([e for e in events if not self._is_marker(e)], stream.seconds)

    async def _events(self, stream: "Stream", framing: Framing) -> tuple[list[Event], bool]:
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
        return bool(event.data == DONE)

    def _is_marker(self, event: Event) -> bool:
        return isinstance(event.data, str) and (self._is_last(event) or ends(event))

    def _require_end(self, events: list[Event], stream: "Stream") -> None:
        marker, also = self._config.stream_end, self._config.whole_endings
        if any(map(self._is_last, events)) if marker else is_finished(events, also):
            self._marks_its_end = True
        elif marker or not events or is_left_open(events):
            raise _cut("the stream was cut before its last event")
        elif marker is False:
            return
        elif any(map(promises_an_end, events)):
            raise _cut(f"the stream was cut before its last event; if it was not, {_NAME_THE_END}")
        elif self._marks_its_end:
            raise _cut("the stream lacks the last event that its other replies have")
        elif self._is_unknown(events[-1]) or not _is_delimited(stream):
            last = "".join(f' ("{excerpt(name)}")' for name in events[-1].kinds[-1:])
            raise _cut(
                f"the stream ended with no known last event{last}, so it may have been cut; "
                + _NAME_THE_END
            )

    def _is_unknown(self, event: Event) -> bool:
        return kind_of(event.kinds) is Kind.UNKNOWN and self._config.answer_event not in event.kinds

    def _assembled(self, events: list[Event], seconds: float) -> Reply | Missing:
        pieces = answer_pieces(events, self._config)
        if isinstance(pieces, Missing):
            return pieces
        written = [piece.event for piece in pieces if piece.text]
        since = next((at for at, e in enumerate(events) if written and e is written[-1]), 0)
        if is_left_open(events[since:]) and (cut := broken_off([None], self._config.whole_endings)):
            return cut
        documents = [event.data for event in events]
        if whole := rebuilt(documents):
            documents.insert(0, whole)
        text, first = joined(pieces) if pieces else None, written[0].seconds if written else None
        return Reply(documents, seconds, text, first, streamed=True)


def _is_delimited(stream: "Stream") -> bool:
    """Whether HTTP itself would have told of a cut."""
    chunked = "chunked" in stream.headers.get("transfer-encoding", "").lower()
    return chunked or "content-length" in stream.headers


def _cut(cause: str) -> TransportFault:
    return TransportFault(cause, sent=True)
