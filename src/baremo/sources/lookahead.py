"""Lets a reader look ahead in a log that can be read only once: a pipe or a URL."""

import marshal
import zlib
from collections import deque
from collections.abc import Iterator
from itertools import islice

from baremo.sources.base import Record

_BATCH = 200


class Lookahead:
    """Records that were looked at wait compressed in memory, since raw text is never written."""

    def __init__(self, records: Iterator[Record]) -> None:
        self._records = records
        # The record being read, and those after it that are already unpacked.
        self._next: deque[Record] = deque()
        self._packed: deque[bytes] = deque()

    def __iter__(self) -> Iterator[Record]:
        while True:
            if self._packed:
                self._next.extend(_unpacked(self._packed.popleft()))
            elif record := next(self._records, None):
                self._next.append(record)
            else:
                return
            while self._next:
                yield self._next[0]
                self._next.popleft()

    def ahead(self) -> Iterator[Record]:
        """The record being read and all after it. The reading itself does not move."""
        yield from self._next
        for packed in self._packed:
            yield from _unpacked(packed)
        while batch := list(islice(self._records, _BATCH)):
            self._packed.append(zlib.compress(marshal.dumps([one.parts() for one in batch]), 1))
            yield from batch


def _unpacked(packed: bytes) -> list[Record]:
    return [Record(*parts) for parts in marshal.loads(zlib.decompress(packed))]
