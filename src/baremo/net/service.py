"""A server that many workers call: its client, rate limit, token and retry policy."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from baremo.config.connection import ConnectionConfig
from baremo.net.client import Client
from baremo.net.response import BadStatus
from baremo.net.retry import RetryPolicy
from baremo.net.tokens import Tokens

T = TypeVar("T")


class Service:
    """Send each request through `request`, and wrap a whole try in `retry.call`."""

    def __init__(
        self,
        timeout: float,
        retries: int,
        connection: ConnectionConfig | None,
        tokens: Tokens | None = None,
    ) -> None:
        self.client = Client(timeout, connection)
        self.retry = RetryPolicy(retries)
        self.tokens = tokens
        rate = connection and connection.requests_per_minute
        self._rate_limit = RateLimit(rate) if rate else None

    async def request(self, send: Callable[[str | None], Awaitable[T]], *, renewals: int) -> T:
        """Calls `send` with the token, when the server may be called.

        A token that is refused with a 401 is replaced, and sent again up to `renewals` times.
        """
        await self.retry.wait_while_paused()
        if self._rate_limit:  # before the token is taken, which could expire in the queue
            await self._rate_limit.turn()
        if self.tokens is None:
            return await send(None)
        token, issued = await self.tokens.current(), self.tokens.issued
        try:
            return await send(token)
        except BadStatus as fault:
            if fault.status == 401:
                self.tokens.refused(issued)
            if fault.status != 401 or not renewals:
                raise
        return await self.request(send, renewals=renewals - 1)

    async def aclose(self) -> None:
        await self.client.aclose()
        if self.tokens:
            await self.tokens.aclose()


class RateLimit:
    """Spaces requests evenly, in order of arrival, so that no window sees a burst."""

    def __init__(self, per_minute: float) -> None:
        self._gap = 60 / per_minute
        self._next = 0.0
        self._queue = asyncio.Lock()

    async def turn(self) -> None:
        async with self._queue:
            await asyncio.sleep(self._next - time.monotonic())
            self._next = time.monotonic() + self._gap
