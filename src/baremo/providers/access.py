"""Posting to a provider, with its key, a token or a signature."""

from datetime import UTC, datetime

from baremo.config.connection import ConnectionConfig
from baremo.net.client import Client, Response
from baremo.net.retry import Pace
from baremo.net.tokens import Tokens
from baremo.providers.endpoint import Endpoint

# A token that another worker has just fetched may be as stale as the one before.
_MOST_RENEWALS = 2


class Access:
    def __init__(self, timeout: float, connection: ConnectionConfig | None) -> None:
        rate = connection and connection.requests_per_minute
        self._pace = Pace(rate) if rate else None
        unpaced = connection and connection.model_copy(update={"requests_per_minute": None})
        self._client = Client(timeout, unpaced)
        self.tokens: Tokens | None = None

    async def post(self, server: Endpoint, url: str, body: bytes) -> Response:
        for _ in range(_MOST_RENEWALS + 1):
            if self._pace:  # first, since a token or a signature could expire in the queue
                await self._pace.turn()
            headers, issued = dict(server.headers), 0
            if self.tokens:
                headers["Authorization"] = f"Bearer {await self.tokens.current()}"
                issued = self.tokens.issued
            elif server.signer:
                headers |= server.signer.headers(url, body, datetime.now(UTC))
            response = await self._client.send("POST", url, headers=headers, body=body)
            if not (self.tokens and response.status == 401):
                break
            self.tokens.refused(issued)
        return response

    async def aclose(self) -> None:
        await self._client.aclose()
        if self.tokens:
            await self.tokens.aclose()
