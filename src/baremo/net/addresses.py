"""URLs and hosts: parsing them, naming them in a message, and knowing this machine's."""

import ipaddress
import re
import string
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote, urlsplit

from yarl import URL

from baremo.config.environment import without_secrets
from baremo.net.errors import TransportFault

# What the URL standard leaves unescaped in a query and in a path.
_QUERY_SAFE = "".join(set(string.punctuation) - set('"#<>'))
_PATH_SAFE = "".join(set(_QUERY_SAFE) - set("`{}"))
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


@lru_cache(maxsize=64)
def parse_url(written: str) -> URL:
    """An http or https URL. Escapes stay as written, since a signature may cover them."""
    with suppress(ValueError):
        parts = urlsplit(written)
        if parts.scheme in ("http", "https") and parts.hostname and not _CONTROL.search(written):
            return URL.build(
                scheme=parts.scheme,
                authority=URL(f"{parts.scheme}://{parts.netloc}").raw_authority,
                path=quote(parts.path, _PATH_SAFE),
                query_string=quote(parts.query, _QUERY_SAFE),
                encoded=True,
            )
    raise TransportFault(
        "the URL is not a valid http:// or https:// address", sent=False, transient=False
    )


def server_of(url: URL) -> str:
    """The part of a URL that a message may show."""
    return without_secrets(f"{url.scheme}://{url.host_port_subcomponent}")


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach the host. 0.0.0.0 is not loopback."""
    address = ip_address(host)
    return address.is_loopback if address else host == "localhost"


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """None for a host that is a name."""
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
