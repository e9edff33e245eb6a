"""Server-sent events and NDJSON, from the bytes as they arrive."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from baremo.targets.documents import parse
from baremo.targets.paths import ABSENT
from baremo.transport.text import decode

Framing = Literal["sse", "ndjson"]
_LINE_END = re.compile(rb"\r\n|\r|\n")


@dataclass(frozen=True, slots=True)
class Event:
    """`data` is a JSON object or list, or else the text as it came."""

    name: str
    data: Any
    seconds: float

    @property
    def kinds(self) -> tuple[str, ...]:
        """What the event is called, in SSE's own field or within its data."""
        fields = self.data if isinstance(self.data, dict) else {}
        names = (self.name, fields.get("type"), fields.get("event"))
        return tuple(name for name in names if name and isinstance(name, str))


def framing_of(content_type: str) -> Framing | None:
    if "event-stream" in content_type:
        return "sse"
    return "ndjson" if re.search(r"ndjson|jsonl|json-lines|stream\+json", content_type) else None


class EventReader:
    def __init__(self, framing: Framing) -> None:
        self._framing = framing
        self._pending = bytearray()
        self._after_return = False
        self._name = ""
        self._data: list[str] = []
        self.broken = False

    def feed(self, chunk: bytes, seconds: float) -> Iterator[Event]:
        if self._after_return:
            chunk = chunk.removeprefix(b"\n")
        self._after_return = chunk.endswith(b"\r")
        *ends, rest = _LINE_END.split(chunk)
        for end in ends:
            line, self._pending = decode(bytes(self._pending + end)), bytearray()
            yield from self._line(line, seconds)
        self._pending += rest

    def finish(self, seconds: float) -> Iterator[Event]:
        """The last event may lack its blank line, but not half of its JSON."""
        for event in self.feed(b"\r\n\n", seconds):
            if isinstance(event.data, str) and event.data.startswith("{"):
                self.broken = True
            else:
                yield event

    def _line(self, line: str, seconds: float) -> Iterator[Event]:
        if self._framing == "ndjson":
            if line.strip():
                data = _structured(line)
                self.broken |= isinstance(data, str) and line.lstrip().startswith("{")
                yield Event("", data, seconds)
        elif line:
            field, _, value = line.partition(":")
            if field == "data":
                self._data.append(value.removeprefix(" "))
            elif field == "event":
                self._name = value.strip()
        elif self._data or self._name:
            yield from self._dispatch(seconds)

    def _dispatch(self, seconds: float) -> Iterator[Event]:
        name, lines, self._name, self._data = self._name, self._data, "", []
        data = _structured("\n".join(lines))
        if isinstance(data, str) and len(lines) > 1 and isinstance(_structured(lines[0]), dict):
            # A server that leaves out the blank line between events.
            yield from (Event(name, _structured(line), seconds) for line in lines)
        else:
            yield Event(name, data, seconds)


def _structured(text: str) -> Any:
    """A bare token such as `42` or `[1]` is text."""
    if not re.match(r'\s*(\{\s*"|\[\s*[{"])', text):
        return text
    return text if (value := parse(text)) is ABSENT else value
