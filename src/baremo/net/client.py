"""Requests with a deadline on the whole exchange, a bounded reply and no cookies.

They go straight to an httpx transport: `httpx.AsyncClient` would keep cookies between cases
and log each URL, query included.
"""

import asyncio
import ssl
import time
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import httpx

from baremo.config.connection import ConnectionConfig
from baremo.net import faults
from baremo.net.errors import BadStatus, TransportFault
from baremo.net.proxies import proxy_for
from baremo.net.requests import build, redirected
from baremo.net.retry import Pace
from baremo.net.tls import tls_context

if TYPE_CHECKING:
    from baremo.net.pool import Pool

LARGEST_REPLY = 16 * 2**20
_MOST_REDIRECTS = 5
_CONNECT_SECONDS = 10.0
_sent = 0


def requests_sent() -> int:
    """How many requests this process has started, retries included."""
    return _sent


@dataclass(frozen=True, slots=True)
class Response:
    """`seconds` leaves out any wait for the rate limit. Header names match in any case."""

    status: int
    headers: Mapping[str, str]
    content: bytes
    seconds: float = 0.0


class Stream:
    """A reply whose body is still arriving."""

    def __init__(
        self, reply: httpx.Response, started: float, failures: tuple[type[Exception], ...]
    ) -> None:
        self.status = reply.status_code
        self.headers: Mapping[str, str] = reply.headers
        self._reply = reply
        self._started = started
        self._failures = failures

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    @property
    def cookies(self) -> dict[str, str]:
        pairs = (line.partition(";")[0] for line in self._reply.headers.get_list("set-cookie"))
        return dict(pair.strip().split("=", 1) for pair in pairs if "=" in pair)

    async def chunks(self) -> AsyncGenerator[bytes, None]:
        reply, size = self._reply, 0
        assert isinstance(reply.stream, httpx.AsyncByteStream)
        packed = "content-encoding" in reply.headers
        try:
            async for chunk in reply.aiter_bytes() if packed else reply.stream:
                size += len(chunk)
                if size > LARGEST_REPLY:
                    raise _endless(reply.url)
                yield chunk
        except self._failures as error:
            raise faults.cut(error, reply.url, replying=True) from None

    async def read(self) -> bytes:
        return b"".join([chunk async for chunk in self.chunks()])


class Client:
    """A body is sent as JSON unless `headers` name another content type.

    Redirects are followed within one server; any other is returned as the reply that it is.
    """

    def __init__(self, timeout: float, connection: ConnectionConfig | None = None) -> None:
        self._timeout = timeout
        self._connection = connection or ConnectionConfig.model_construct()
        rate = self._connection.requests_per_minute
        self._pace = Pace(rate) if rate else None
        self._pool: Pool | None = None
        if self._connection.ca_bundle or self._connection.client_cert:
            tls_context(self._connection)  # a bad file is a config error, before any call

    async def send(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        params: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> Response:
        async with self.stream(method, url, headers=headers, params=params, body=body) as reply:
            return Response(reply.status, reply.headers, await reply.read(), reply.seconds)

    @asynccontextmanager
    async def stream(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        params: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> AsyncIterator[Stream]:
        request = build(method, url, headers, params, body)
        pool = self._pool or self._open_pool()
        if self._pace:
            await self._pace.turn()
        _count()
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self._timeout):
                async with aclosing(await _follow(pool, request)) as reply:
                    yield Stream(reply, started, pool.failures)
        except TimeoutError:
            raise faults.timed_out(request.url, self._timeout) from None

    async def aclose(self) -> None:
        if self._pool:
            await self._pool.aclose()

    def _open_pool(self) -> "Pool":
        from baremo.net.pool import Pool  # aiohttp takes 0.15 s to import

        self._pool = Pool(self._connection)
        return self._pool


def send_now(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    params: Mapping[str, str] | None = None,
    body: bytes | None = None,
    timeout: float = 30.0,
    connection: ConnectionConfig | None = None,
) -> Response:
    """`Client.send`, for a caller with no event loop."""
    started = time.perf_counter()
    request = build(method, url, headers, params, body)
    content = bytearray()
    with _exchange(request, timeout, connection, anywhere=False) as reply:
        for chunk in reply.iter_bytes():
            content += chunk
            if len(content) > LARGEST_REPLY:
                raise _endless(request.url)
            if time.perf_counter() - started > timeout:
                raise faults.timed_out(request.url, timeout)
    return Response(reply.status_code, reply.headers, bytes(content), time.perf_counter() - started)


def download(
    url: str, headers: Mapping[str, str] | None = None, *, timeout: float = 60.0
) -> Iterator[bytes]:
    """A file of any size; `timeout` bounds each silence. `headers` stay with the first server."""
    request = build("GET", url, headers, None, None)
    with _exchange(request, timeout, None, anywhere=True) as reply:
        if not reply.is_success:
            status = reply.status_code
            raise BadStatus(f"{faults.server_of(reply.url)} answered HTTP {status}", status)
        yield from reply.iter_bytes()


async def _follow(pool: "Pool", request: httpx.Request) -> httpx.Response:
    for hops in range(_MOST_REDIRECTS + 1):
        request.extensions["timeout"] = {"connect": _CONNECT_SECONDS}
        try:
            reply = await pool.send(request)
        except TransportFault as fault:
            fault.sent |= hops > 0
            raise
        if hops == _MOST_REDIRECTS or (following := redirected(request, reply)) is None:
            break
        await reply.aclose()
        request = following
    return reply


@contextmanager
def _exchange(
    request: httpx.Request, timeout: float, connection: ConnectionConfig | None, *, anywhere: bool
) -> Iterator[httpx.Response]:
    connection = connection or ConnectionConfig.model_construct()
    limits = httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)).as_dict()
    _count()
    for hops in range(_MOST_REDIRECTS + 1):
        url, reply = request.url, None
        request.extensions["timeout"] = limits
        secure = url.scheme == "https"
        tls = tls_context(connection) if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            with (
                httpx.HTTPTransport(verify=tls, proxy=proxy_for(url, connection)) as transport,
                closing(transport.handle_request(request)) as reply,
            ):
                reply.request = request
                following = redirected(request, reply, anywhere=anywhere)
                if following is None or hops == _MOST_REDIRECTS:
                    yield reply
                    return
                request = following
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise faults.unsent(error, url) from None
        except httpx.TimeoutException:
            raise faults.timed_out(url, timeout) from None
        except (httpx.HTTPError, ssl.SSLError) as error:
            raise faults.cut(error, url, replying=reply is not None) from None


def _count() -> None:
    global _sent
    _sent += 1


def _endless(url: httpx.URL) -> TransportFault:
    cause = f"{faults.server_of(url)} sent more than {LARGEST_REPLY // 2**20} MB in one reply"
    return TransportFault(cause, sent=True, passing=False)
