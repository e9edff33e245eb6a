"""Connections. httpx's own pool scans them all at each request, so aiohttp's carries ours."""

import ssl

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from baremo.config.connection import ConnectionConfig
from baremo.net import faults
from baremo.net.errors import TransportFault
from baremo.net.proxies import proxy_for
from baremo.net.tls import tls_context

_NOT_CONNECTED = (
    aiohttp.ClientConnectorError,
    aiohttp.ClientHttpProxyError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.InvalidURL,
)
# Under the five seconds after which uvicorn and Node close an idle connection.
_IDLE_SECONDS = 4.0


class Pool:
    failures = (httpx.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)

    def __init__(self, connection: ConnectionConfig) -> None:
        self._connection = connection
        self._transports: dict[tuple[bytes, bytes], AiohttpTransport] = {}

    async def send(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        server = (url.raw_scheme, url.netloc)
        if server not in self._transports:
            self._transports[server] = self._transport(url)
        try:
            return await self._transports[server].handle_async_request(request)
        except self.failures as error:
            if isinstance(error.__cause__, _NOT_CONNECTED):
                raise faults.unsent(error, url) from None
            raise faults.cut(error, url, replying=False) from None
        except ValueError:
            raise TransportFault(
                f"the request to {faults.server_of(url)} cannot be made; check its URL and headers",
                sent=True,
                passing=False,
            ) from None

    async def aclose(self) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()

    def _transport(self, url: httpx.URL) -> AiohttpTransport:
        proxy = proxy_for(url, self._connection)
        # Loading the authorities takes tens of milliseconds, which plain HTTP need not pay.
        secure = url.scheme == "https" or (proxy is not None and proxy.url.scheme == "https")
        tls = tls_context(self._connection) if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS, ssl=tls),
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=65536,
        )
        # aiohttp would silently send a GET, PUT or DELETE again, irreversible or not.
        session._retry_connection = False
        return AiohttpTransport(verify=tls, proxy=proxy, client=session)
