"""Building a request, and the one that a redirect asks for."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import quote, urlencode

import httpx

from baremo import __version__
from baremo.net.errors import TransportFault

_DEFAULT_HEADERS = {
    "user-agent": f"baremo/{__version__}",
    "accept": "*/*",
    "accept-encoding": "gzip",
}
_HARMLESS_HEADERS = (*_DEFAULT_HEADERS, "range")
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")


def build(
    method: str,
    url: str,
    headers: Mapping[str, str] | None,
    params: Mapping[str, str] | None,
    body: bytes | None,
) -> httpx.Request:
    if params:
        url = url.partition("#")[0]
        url += ("&" if "?" in url else "?") + urlencode(params, quote_via=quote)
    address = parse_url(url)
    fields = [(b"host", address.netloc)]
    if body is not None or method in ("POST", "PUT", "PATCH"):
        fields.append((b"content-length", b"%d" % len(body or b"")))
    given = _encoded(tuple((headers or {}).items()), has_body=body is not None)
    # Given a stream and whole headers, httpx builds a request in a third of the time.
    request = httpx.Request(
        method, address, headers=dict(fields) | given, stream=httpx.ByteStream(body or b"")
    )
    request.read()
    return request


@lru_cache(maxsize=64)
def _encoded(headers: tuple[tuple[str, str], ...], *, has_body: bool) -> dict[bytes, bytes]:
    merged = _DEFAULT_HEADERS | ({"content-type": "application/json"} if has_body else {})
    for name, value in headers:
        if not _HEADER_NAME.fullmatch(name) or _CONTROL.search(value):
            raise _unsendable("a header holds a line break or another character that HTTP forbids")
        merged[name.lower()] = value.strip()
    merged.pop("content-length", None)  # one copied from a browser would not fit this body
    return {name.encode(): value.encode() for name, value in merged.items()}


@lru_cache(maxsize=64)
def parse_url(written: str) -> httpx.URL:
    try:
        url = httpx.URL(written)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 65536:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise _unsendable("the URL is not a valid http:// or https:// address")


def redirected(
    request: httpx.Request, reply: httpx.Response, *, anywhere: bool = False
) -> httpx.Request | None:
    """The request that `reply` asks for, if it is safe. Credentials never leave their server."""
    if not reply.has_redirect_location:
        return None
    try:
        url = parse_url(str(request.url.join(reply.headers["location"])))
    except (httpx.InvalidURL, ValueError, TransportFault):
        return None
    headers = {name: value for name, value in request.headers.items() if name != "host"}
    if not _same_server(request.url, url):
        if not anywhere or (request.url.scheme, url.scheme) == ("https", "http"):
            return None
        headers = {name: value for name, value in headers.items() if name in _HARMLESS_HEADERS}
    if reply.status_code in (307, 308) or request.method in ("GET", "HEAD"):
        return build(request.method, str(url), headers, None, request.content or None)
    if reply.status_code == 303:
        bodiless = {name: value for name, value in headers.items() if "content-" not in name}
        return build("GET", str(url), bodiless, None, None)
    return None


def _same_server(old: httpx.URL, new: httpx.URL) -> bool:
    upgraded = (old.scheme, old.port, new.scheme, new.port) == ("http", None, "https", None)
    return old.host == new.host and (upgraded or (old.scheme, old.port) == (new.scheme, new.port))


def _unsendable(cause: str) -> TransportFault:
    return TransportFault(cause, sent=False, passing=False)
