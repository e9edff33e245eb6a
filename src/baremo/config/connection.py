"""How to reach a server and log in to it: the keys that [target] and [judge] share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from baremo.config.types import Address, Command, Number, Section, Texts

_FILES = ("ca_bundle", "client_cert", "client_key")


class ConnectionConfig(Section):
    """How to reach a server. A table that calls one inherits these keys."""

    ca_bundle: str | None = None
    client_cert: str | None = None
    client_key: str | None = None
    client_key_password: str | None = None
    proxy: str | Literal[False] | None = None
    requests_per_minute: Annotated[float, Number, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _key_has_its_certificate(self) -> Self:
        if (self.client_key or self.client_key_password) and not self.client_cert:
            raise ValueError("a client key needs client_cert")
        return self

    def located(self, path: Callable[[str], Path]) -> Self:
        """These settings with their files found by `path`, which is `Project.path`."""
        written = {key: getattr(self, key) for key in _FILES}
        return self.model_copy(update={key: str(path(at)) for key, at in written.items() if at})


class AuthConfig(Section):
    """A token from a command, or from OAuth client credentials."""

    command: Command | None = None
    token_url: Address | None = None
    client_id: str | None = None
    client_secret: str | None = None
    scope: Texts = ()
    audience: str | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        oauth = (self.token_url, self.client_id, self.client_secret)
        if any(oauth) if self.command else not all(oauth):
            raise ValueError("it takes either command, or token_url, client_id and client_secret")
        return self
