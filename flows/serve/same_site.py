"""Refuses API calls from other sites' pages, since a browser here can reach loopback."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from baremo.net.addresses import is_loopback


class SameSiteOnly:
    """With `loopback_only`, a foreign name that resolves to loopback is refused too."""

    def __init__(self, app: ASGIApp, loopback_only: bool) -> None:
        self._app = app
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._allows(Headers(scope=scope)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse("Only this server's own pages may call it.", 403)(
                scope, receive, send
            )

    def _allows(self, headers: Headers) -> bool:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            if self._loopback_only and not is_loopback(urlsplit(f"//{host}").hostname or ""):
                return False
            return origin is None or urlsplit(origin).netloc == host
        except ValueError:
            return False
