"""Server-sent events, NDJSON and Vercel's data stream, from the bytes as they arrive."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from baremo.providers.shapes import as_object
from baremo.targets.documents import parse
from baremo.targets.paths import ABSENT

Framing = Literal["sse", "ndjson", "vercel"]
_LINE_END = re.compile(rb"\r\n|\r|\n")
_TITLES = ("type", "event", "event_type", "eventType", "tipo", "evento")
_LABELS = ("kind", "message_type", "role", "channel", "phase", "stage")
_FLAGS = ("thought", "thinking", "reasoning", "is_thinking", "isThinking", "is_reasoning")
# The data stream's codes, under the names that they have in Vercel's later stream of events.
_VERCEL_PARTS = {
    "0": "text-delta",
    "2": "custom",
    "3": "error",
    "8": "annotations",
    "9": "tool-input-available",
    "a": "tool-output-available",
    "b": "tool-input-start",
    "c": "tool-args",
    "d": "finish",
    "e": "finish-step",
    "f": "start-step",
    "h": "source",
    "k": "file",
    **dict.fromkeys("gij", "reasoning"),
}
_LOOKS_LIKE: dict[Framing, re.Pattern[str]] = {
    "sse": re.compile(r'(:.*\n+)*((data|event|id|retry): ?\S.*\n+(data|event|id):|data: ?\{")'),
    "vercel": re.compile(r'0:"|[28f]:[{\[].*\n\w:'),
    "ndjson": re.compile(r'\{\s*".*\}\s*\n\{'),
}


@dataclass(frozen=True)
class Event:
    """`data` is a JSON object or list, or else the text as it came."""

    name: str
    data: Any
    seconds: float

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """What the event is called, in SSE's own field or within its data."""
        return _texts(self.name, *map(as_object(self.data).get, _TITLES))

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        return (*_texts(self.name), *names_in(self.data))


def names_in(record: Any) -> tuple[str, ...]:
    """All that a record says of what it is, or of who speaks in it."""
    fields = as_object(record)
    flags = (flag for flag in _FLAGS if fields.get(flag) is True)
    return _texts(*map(fields.get, (*_TITLES, *_LABELS)), *flags)


def framing_of(headers: Mapping[str, str]) -> Framing | None:
    content_type = headers.get("content-type", "").lower()
    if "x-vercel-ai-data-stream" in headers:
        return "vercel"
    if "event-stream" in content_type:
        return "sse"
    return "ndjson" if re.search(r"ndjson|jsonl|json-lines|stream\+json", content_type) else None


def framing_in(text: str) -> Framing | None:
    """For a stream that came as one text, where no check could read a word that it splits."""
    start = text.lstrip()
    return next((name for name, looks in _LOOKS_LIKE.items() if looks.match(start)), None)


class EventReader:
    def __init__(self, framing: Framing) -> None:
        self._framing = framing
        self._pending = bytearray()
        self._after_return = False
        self._name = ""
        self._data: list[str] = []
        self._cut_short = False
        self._has_records = self._has_half_a_record = False

    @property
    def broken(self) -> bool:
        """Among bare tokens, half of a record may be the answer's own text."""
        return self._cut_short or (self._has_records and self._has_half_a_record)

    def feed(self, chunk: bytes, seconds: float) -> Iterator[Event]:
        if self._after_return:
            chunk = chunk.removeprefix(b"\n")
        self._after_return = chunk.endswith(b"\r")
        *ends, rest = _LINE_END.split(chunk)
        for end in ends:
            # Event streams and JSON lines are UTF-8 by their specifications.
            line, self._pending = (self._pending + end).decode("utf-8-sig", "replace"), bytearray()
            for event in self._line(line, seconds):
                self._has_records |= isinstance(event.data, dict)
                self._has_half_a_record |= isinstance(event.data, str) and event.data[:2] == '{"'
                yield event
        self._pending += rest

    def finish(self, seconds: float) -> Iterator[Event]:
        """The last event may lack its blank line, but not half of its JSON."""
        for event in self.feed(b"\r\n\n", seconds):
            if isinstance(event.data, str) and event.data.startswith("{"):
                self._cut_short = True
            else:
                yield event

    def _line(self, line: str, seconds: float) -> Iterator[Event]:
        if self._framing == "vercel":
            code, _, written = line.partition(":")
            if (value := parse(written)) is not ABSENT:
                yield Event("", _vercel_event(code, value), seconds)
            elif line.strip():
                self._cut_short = True
        elif self._framing == "ndjson":
            if line.strip():
                data = _structured(line)
                self._cut_short |= isinstance(data, str) and line.lstrip().startswith("{")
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


def _vercel_event(code: str, value: Any) -> dict[str, Any]:
    fields = (
        value if isinstance(value, dict) else {"delta" if isinstance(value, str) else "data": value}
    )
    return fields | {"type": _VERCEL_PARTS.get(code, f"part {code}")}


def _texts(*values: Any) -> tuple[str, ...]:
    return tuple(value for value in values if value and isinstance(value, str))


def _structured(text: str) -> Any:
    """A bare token such as `42` or `[1]` is text."""
    if not re.match(r'\s*(\{\s*"|\[\s*[{"])', text):
        return text
    return text if (value := parse(text)) is ABSENT else value
