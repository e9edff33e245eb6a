"""The token of `[target.auth]` or `[judge.auth]`. Workers share it, and one renews it."""

import asyncio
import base64
import math
import time
from contextlib import suppress
from urllib.parse import quote, quote_plus, urlencode

from baremo.config.connection import AuthConfig, ConnectionConfig
from baremo.config.environment import remember_secret, resolve
from baremo.config.project import Project
from baremo.domain.errors import Stopped
from baremo.formats.json_values import JsonObject, as_object, json_in
from baremo.formats.text import decode_reply
from baremo.net.client import Client
from baremo.net.errors import TransportFault
from baremo.net.response import BadStatus, Response
from baremo.net.retry import RetryPolicy
from baremo.runtime.processes import Processes, ProcessFault, program_words

_OAUTH_ERRORS = (
    *("invalid_request", "invalid_client", "invalid_grant", "invalid_scope"),
    *("unauthorized_client", "unsupported_grant_type", "access_denied"),
)
_FORM_HEADERS = {"content-type": "application/x-www-form-urlencoded", "accept": "application/json"}
# The share of a token's lifetime after which it is renewed.
_RENEW_AT = 0.8


class _NoToken(Exception):
    """Its message says why no token could be had."""


class Tokens:
    """Fetches a token when one is needed. `owner` is the table of `auth`: "target" or "judge"."""

    def __init__(
        self,
        project: Project,
        auth: AuthConfig,
        connection: ConnectionConfig,
        owner: str = "target",
    ) -> None:
        self._source = (
            _Command(project, auth, owner) if auth.command else _OAuth(project, auth, connection)
        )
        self._owner = owner
        self._lock = asyncio.Lock()
        self._token = ""
        self._good_until = -math.inf
        self._stopped: Stopped | None = None
        self.issued = 0

    async def current(self) -> str:
        async with self._lock:
            if self._stopped:
                raise self._stopped
            if time.monotonic() >= self._good_until:
                try:
                    self._accept(await self._source.fetch())
                except _NoToken as cause:
                    self._stopped = Stopped(
                        f"No token for the {self._owner}: {cause}.",
                        f"Check [{self._owner}.auth] in baremo.toml.",
                    )
                    raise self._stopped from None
            return self._token

    def refused(self, issued: int) -> None:
        """Drops the token that was current at `issued`, unless another worker has done so."""
        if issued == self.issued:
            self._good_until = -math.inf

    async def aclose(self) -> None:
        await self._source.aclose()

    def _accept(self, grant: JsonObject) -> None:
        token = grant.get("access_token") or grant.get("accessToken") or grant.get("token")
        token = token.strip().removeprefix("Bearer ") if isinstance(token, str) else ""
        if not token or not token.isprintable():
            raise _NoToken("the reply holds neither one line with a token nor an access_token")
        remember_secret(token)
        remember_secret(quote(token, safe=""))
        lifetime = math.inf
        with suppress(KeyError, TypeError, ValueError):
            lifetime = float(grant["expires_in"]) or lifetime
        self._token, self._good_until = token, time.monotonic() + _RENEW_AT * lifetime
        self.issued += 1


class _Command:
    """A program that prints a token, or JSON that holds one."""

    def __init__(self, project: Project, auth: AuthConfig, owner: str) -> None:
        self._words = program_words(auth.command or (), project.root, f"{owner}.auth.command")
        self._processes = Processes(project.root)
        self._timeout = project.config.timeout

    async def fetch(self) -> JsonObject:
        try:
            output = await self._processes.run(self._words, b"", self._timeout, {})
        except ProcessFault as fault:
            raise _NoToken(f"the command {fault.cause}") from None
        return _object_in(output.content) or {"token": decode_reply(output.content)}

    async def aclose(self) -> None:
        await self._processes.aclose()


class _OAuth:
    """OAuth 2's client credentials grant."""

    def __init__(self, project: Project, auth: AuthConfig, connection: ConnectionConfig) -> None:
        self._client = Client(project.config.timeout, connection)
        self._retry = RetryPolicy(project.config.retries)
        self._url = resolve(auth.token_url or "")
        identity, secret = resolve(auth.client_id or ""), resolve(auth.client_secret or "")
        basic = base64.b64encode(f"{quote_plus(identity)}:{quote_plus(secret)}".encode()).decode()
        for value in (secret, basic):
            remember_secret(value)
        form = {
            "grant_type": "client_credentials",
            "scope": resolve(" ".join(auth.scope)),
            "audience": resolve(auth.audience or ""),
        }
        form = {name: value for name, value in form.items() if value}
        # Servers take the credentials in a header or in the form, and do not say which.
        self._logins = [
            ({"authorization": f"Basic {basic}"}, form),
            ({}, {**form, "client_id": identity, "client_secret": secret}),
        ]

    async def fetch(self) -> JsonObject:
        try:
            response = await self._post_either_way()
        except BadStatus as refusal:
            error = _object_in(refusal.response.content).get("error")
            code = f" ({error})" if error in _OAUTH_ERRORS else ""
            raise _NoToken(refusal.cause + code) from None
        except TransportFault as fault:
            raise _NoToken(fault.cause) from None
        return _object_in(response.content)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _post_either_way(self) -> Response:
        try:
            return await self._retry.call(self._post)
        except BadStatus as refusal:
            if refusal.status not in (400, 401, 403, 422):
                raise
        self._logins.reverse()
        return await self._retry.call(self._post)

    async def _post(self, retries: int) -> Response:
        login, form = self._logins[0]
        response = await self._client.send(
            "POST", self._url, headers=login | _FORM_HEADERS, body=urlencode(form).encode()
        )
        return response.raise_for_status("token_url")


def _object_in(content: bytes) -> JsonObject:
    return as_object(json_in(decode_reply(content)))
