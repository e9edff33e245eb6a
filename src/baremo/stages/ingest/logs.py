"""Tells which log each file is a copy or a later state of."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from baremo.config.settings import IngestConfig
from baremo.stages.ingest.calls import Entry
from baremo.stages.ingest.entries import entries
from baremo.stages.ingest.faults import Unreadable
from baremo.stages.ingest.marks import Hasher, Head, Heads
from baremo.stages.ingest.records import head_of
from baremo.stages.ingest.sources import LogSource, is_url
from baremo.store.store import Store


@dataclass(frozen=True)
class Copy:
    source: LogSource
    head: Head
    # A stream can be opened only once, so it is kept open from the look at its head.
    stream: Iterator[Entry] | None = None
    fault: Unreadable | None = None

    def entries(self, config: IngestConfig, hasher: Hasher) -> Iterator[Entry]:
        if self.fault:
            raise self.fault
        if self.stream is not None:
            return self.stream
        head, found = head_of(entries(self.source, config), config, hasher)
        # Rotated since the first look, it is another log, which the next ingest reads.
        return found if head[: len(self.head)] == self.head else iter(())


@dataclass(frozen=True)
class Log:
    key: str
    copies: list[Copy] = field(default_factory=list)

    @property
    def head(self) -> Head:
        return max((copy.head for copy in self.copies), key=len)

    @property
    def is_stream(self) -> bool:
        return any(copy.stream is not None for copy in self.copies)


def identify(
    sources: Sequence[LogSource], known: Mapping[str, Head], config: IngestConfig, store: Store
) -> list[Log]:
    heads, hasher = Heads(known), Hasher(store.key)
    logs: dict[str, Log] = {}
    for source in sources:
        copy = _looked_at(source, config, hasher)
        # An API serves its latest records, so what a URL starts with keeps changing.
        by_address = store.keyed_hash(f"log {source.address}")
        if is_url(source.address) and by_address in known:
            key = by_address
        elif is_url(source.address) or not copy.head:
            key = heads.find(copy.head) or by_address
        else:
            key = heads.find(copy.head) or store.keyed_hash(f"log {copy.head}")
        heads.add(key, copy.head)
        logs.setdefault(key, Log(key)).copies.append(copy)
    return list(logs.values())


def _looked_at(source: LogSource, config: IngestConfig, hasher: Hasher) -> Copy:
    try:
        head, found = head_of(entries(source, config), config, hasher)
    except Unreadable as fault:
        return Copy(source, (), fault=fault)
    return Copy(source, head, None if source.is_file else found)
