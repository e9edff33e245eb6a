"""A log behind a URL."""

import hashlib
import time
from collections.abc import Iterator, Mapping
from itertools import count

from baremo.net.client import download
from baremo.net.errors import TransportFault
from baremo.net.retry import backoff
from baremo.stages.ingest.faults import Unreadable


def resumed_download(url: str, headers: Mapping[str, str], retries: int) -> Iterator[bytes]:
    """After a passing fault it asks again, and goes on if the reply starts as it did."""
    given, size = hashlib.sha256(), 0
    for attempt in count():
        try:
            for chunk in _after(download(url, headers), size, given.digest()):
                given.update(chunk)
                size += len(chunk)
                yield chunk
            return
        except TransportFault as fault:
            if not fault.passing or attempt == retries:
                raise Unreadable(
                    f"cannot be read: {fault.cause}.",
                    'Check the address, and under [ingest] the token = "${VARIABLE}" it may need.',
                ) from None
        time.sleep(backoff(attempt))


def _after(chunks: Iterator[bytes], size: int, digest: bytes) -> Iterator[bytes]:
    """The reply past the `size` bytes that were already given, which must have this digest."""
    start, rest = hashlib.sha256(), b""
    while size and (chunk := next(chunks, None)) is not None:
        start.update(chunk[:size])
        rest, size = chunk[size:], max(size - len(chunk), 0)
    if start.digest() != digest:
        raise Unreadable("was cut off, and had changed when asked again.", "Ingest it again.")
    yield rest
    yield from chunks
