"""A log behind a URL."""

from collections.abc import Iterator, Mapping

from baremo.net.download import FileChanged, download
from baremo.net.errors import TransportFault
from baremo.stages.ingest.faults import Unreadable


def resumed_download(url: str, headers: Mapping[str, str], retries: int) -> Iterator[bytes]:
    try:
        yield from download(url, headers, retries)
    except FileChanged as fault:
        raise Unreadable(f"{fault.cause}.", "Ingest it again.") from None
    except TransportFault as fault:
        raise Unreadable(
            f"cannot be read: {fault.cause}.",
            'Check the address, and under [ingest] the token = "${VARIABLE}" it may need.',
        ) from None
