"""Lines and server-sent events, from bytes that arrive in pieces of any size."""

import re
from typing import NamedTuple

from baremo.formats.mixed_text import escape_strays, read_strays

_LINE_END = re.compile(rb"\r\n|\r|\n")


class ServerEvent(NamedTuple):
    """`name` is empty if the event has none, and `data` has one text for each `data:` line."""

    name: str
    data: list[str]


class LineReader:
    def __init__(self) -> None:
        self._pending = bytearray()
        self._after_return = False

    def feed(self, chunk: bytes) -> list[str]:
        """The lines that this chunk completes."""
        if self._after_return:
            chunk = chunk.removeprefix(b"\n")
        self._after_return = chunk.endswith(b"\r")
        *lines, rest = _LINE_END.split(chunk)
        if lines:
            lines[0] = bytes(self._pending) + lines[0]
            self._pending.clear()
        self._pending += rest
        return [read_strays(escape_strays(line)).removeprefix("\ufeff") for line in lines]


class SseReader:
    def __init__(self) -> None:
        self._name = ""
        self._data: list[str] = []

    def feed(self, line: str) -> ServerEvent | None:
        """The event that this line completes, if it is the blank one after an event."""
        field, _, value = line.partition(":")
        if field == "data":
            self._data.append(value.removeprefix(" "))
        elif field == "event":
            self._name = value.strip()
        elif not line and (self._data or self._name):
            event, self._name, self._data = ServerEvent(self._name, self._data), "", []
            return event
        return None
