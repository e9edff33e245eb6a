"""The events of a stream (SSE, NDJSON or Vercel's data stream), and what their names mean."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any, Literal

from baremo.formats.json_values import ABSENT, JsonObject, as_object, json_in
from baremo.formats.sse import LineReader, ServerEvent, SseReader

Framing = Literal["sse", "ndjson", "vercel"]

_TITLE_FIELDS = ("type", "event", "event_type", "eventType", "tipo", "evento")
_LABEL_FIELDS = ("kind", "message_type", "role", "channel", "phase", "stage")
_THINKING_FLAGS = ("thought", "thinking", "reasoning", "is_thinking", "isThinking", "is_reasoning")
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
_STRUCTURE_START = re.compile(r'\s*(\{\s*"|\[\s*[{"])')
# A name is read word by word, in any naming style.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_TEXT = _words("""
    text token tokens delta chunk content block part partial message msg answer response reply
    output completion generation assistant agent ai bot model llm chat on stream streaming data
    new item thread messages texto respuesta mensaje contenido fragmento
""")
_CLOSING = _words("done end finish finished complete completed stop close final full result fin")
_STEP = _words("tool tools function call node step steps subagent mcp herramienta")
_ASIDE = _STEP | _words("""
    think thinking thought thoughts reasoning analysis plan razonamiento pensamiento
    args arguments code action observation source sources context citation citations references
    documents retriever retrieval search fuentes status estado progress state snapshot activity
    ping heartbeat keepalive metadata meta usage debug log trace audio tts image file custom raw
    annotation annotations title suggestions chain user human system developer
""")
_FAILED = _words("""
    error errors err exception fail failed failure abort aborted cancel canceled cancelled
    incomplete truncated timeout interrupted stopped filter filtered blocked refusal overloaded
    unavailable fallo fallido falla cancelado
""")


class EventKind(IntEnum):
    """What an event carries. One with several names has the greatest of their kinds."""

    TEXT = 0  # a piece of the answer
    CLOSING = 1  # the last piece, or the whole answer again
    REPLACING = 2  # a text that takes the place of all before it
    UNKNOWN = 3
    ASIDE = 4  # thinking, tools, sources and the like
    FAILURE = 5


@dataclass(frozen=True)
class Event:
    """`data` is a JSON object or list, or else the text as it came."""

    name: str
    data: Any
    seconds: float

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """What the event is called, in SSE's own field or within its data."""
        return _texts(self.name, *map(as_object(self.data).get, _TITLE_FIELDS))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Its titles, and any role or label in its data."""
        return (*_texts(self.name), *names_in(self.data))


def names_in(record: Any) -> tuple[str, ...]:
    """All that a record says of what it is, or of who speaks in it."""
    fields = as_object(record)
    flags = (flag for flag in _THINKING_FLAGS if fields.get(flag) is True)
    return _texts(*map(fields.get, (*_TITLE_FIELDS, *_LABEL_FIELDS)), *flags)


def framing_of(headers: Mapping[str, str]) -> Framing | None:
    content_type = headers.get("content-type", "").lower()
    if "x-vercel-ai-data-stream" in headers:
        return "vercel"
    if "event-stream" in content_type:
        return "sse"
    return "ndjson" if re.search(r"ndjson|jsonl|json-lines|stream\+json", content_type) else None


def framing_in(text: str) -> Framing | None:
    """The framing of a stream that came as one text. Checks would miss the words it splits."""
    start = text.lstrip()
    return next((name for name, looks in _LOOKS_LIKE.items() if looks.match(start)), None)


class EventReader:
    """Turns a stream's bytes into events. `seconds` is the time at which they arrived."""

    def __init__(self, framing: Framing) -> None:
        self._lines = LineReader()
        self._sse = SseReader()
        readers = {"sse": self._read_sse, "ndjson": self._read_ndjson, "vercel": self._read_vercel}
        self._read_line = readers[framing]
        self._cut_short = self._has_records = self._has_half_a_record = False

    @property
    def broken(self) -> bool:
        """Whether some JSON was cut short. Among bare tokens, half a record may be plain text."""
        return self._cut_short or (self._has_records and self._has_half_a_record)

    def feed(self, chunk: bytes, seconds: float) -> Iterator[Event]:
        for line in self._lines.feed(chunk):
            for name, data in self._read_line(line):
                self._has_records |= isinstance(data, dict)
                self._has_half_a_record |= isinstance(data, str) and data.startswith('{"')
                yield Event(name, data, seconds)

    def finish(self, seconds: float) -> Iterator[Event]:
        """The last event may lack its blank line, but not half of its JSON."""
        for event in self.feed(b"\r\n\n", seconds):
            if isinstance(event.data, str) and event.data.startswith("{"):
                self._cut_short = True
            else:
                yield event

    def _read_sse(self, line: str) -> Iterator[tuple[str, Any]]:
        if event := self._sse.feed(line):
            yield from ((event.name, data) for data in _data_of(event))

    def _read_ndjson(self, line: str) -> Iterator[tuple[str, Any]]:
        if line.strip():
            data = _structured(line)
            self._cut_short |= isinstance(data, str) and line.lstrip().startswith("{")
            yield "", data

    def _read_vercel(self, line: str) -> Iterator[tuple[str, Any]]:
        code, _, written = line.partition(":")
        if (value := json_in(written)) is not ABSENT:
            yield "", _vercel_event(code, value)
        elif line.strip():
            self._cut_short = True


def kind_of(names: Iterable[str]) -> EventKind:
    """What an event carries, going by its names. One with no name carries text."""
    return max(map(_kind, names), default=EventKind.TEXT)


def is_about_a_step(names: Iterable[str]) -> bool:
    """Whether the event is a tool's or a step's, which may fail or end while the agent goes on."""
    return any(_words_in(name) & _STEP for name in names)


@lru_cache(maxsize=1024)
def _kind(name: str) -> EventKind:
    words = _words_in(name)
    if words & _FAILED and not words & _STEP:
        return EventKind.FAILURE
    if words & _ASIDE:
        return EventKind.ASIDE
    others = words - _TEXT
    if others == {"replace"}:
        return EventKind.REPLACING
    if not words or others - _CLOSING:
        return EventKind.UNKNOWN
    return EventKind.CLOSING if others else EventKind.TEXT


@lru_cache(maxsize=1024)
def _words_in(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(name))


def _data_of(event: ServerEvent) -> list[Any]:
    """One value, or one for each line where the server leaves out the blank line between events."""
    data = _structured("\n".join(event.data))
    if isinstance(data, str) and len(event.data) > 1:
        each = [_structured(line) for line in event.data]
        return each if isinstance(each[0], dict) else [data]
    return [data]


def _vercel_event(code: str, value: Any) -> JsonObject:
    fields = (
        value if isinstance(value, dict) else {"delta" if isinstance(value, str) else "data": value}
    )
    return fields | {"type": _VERCEL_PARTS.get(code, f"part {code}")}


def _texts(*values: Any) -> tuple[str, ...]:
    return tuple(value for value in values if value and isinstance(value, str))


def _structured(text: str) -> Any:
    """A bare token such as `42` or `[1]` is text."""
    if not _STRUCTURE_START.match(text):
        return text
    return text if (value := json_in(text)) is ABSENT else value
