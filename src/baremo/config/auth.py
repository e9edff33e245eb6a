from typing import Self

from pydantic import model_validator

from baremo.config.command import Command
from baremo.config.section import Address, Section, Texts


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
