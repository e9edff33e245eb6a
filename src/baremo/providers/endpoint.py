"""Where a provider is, which model to ask for, and with what key."""

import os
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import SplitResult, quote, urlsplit

from baremo.config.environment import REFERENCE, remember_secret, resolve
from baremo.config.judge import ChatModelConfig, Provider
from baremo.domain.errors import ConfigError
from baremo.net.addresses import is_loopback
from baremo.providers.catalog import DIALECTS, Dialect
from baremo.providers.signature import Signer, signer_for

_ANTHROPIC_VERSION = "2026-10-21"
_EXAMPLE_URLS = {
    "azure": "https://RESOURCE.openai.azure.com/openai/v1",
    "bedrock": "https://bedrock-runtime.us-east-1.amazonaws.com",
}
_DEPLOYMENT = re.compile(r"(.*/openai)/deployments/([^/]+)")


class NoKey(ConfigError):
    """The provider needs a key, and its variable is not set."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    """`responses` is the URL and the model for the Responses API.

    `credential` says, for messages, where the key or the token comes from.
    """

    model: str | None
    url: str = field(repr=False)
    responses: tuple[str, str | None] = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    signer: Signer | None
    credential: str

    def headers_for(self, url: str, body: bytes, token: str | None) -> dict[str, str]:
        """The headers of one request, with its key, its token or its signature."""
        if token:
            return self.headers | {"Authorization": f"Bearer {token}"}
        if self.signer:
            return self.headers | self.signer.headers(url, body, datetime.now(UTC))
        return self.headers


def check_settings(provider: Provider, config: ChatModelConfig) -> None:
    """Raises ConfigError for a fault in the settings that shows without the environment."""
    dialect = DIALECTS[provider]
    if not (config.base_url or dialect.base_url):
        example = _EXAMPLE_URLS.get(provider, "http://localhost:8000/v1")
        raise ConfigError(
            f"The provider '{provider}' needs a base_url.",
            f'Add it to baremo.toml, such as base_url = "{example}".',
        )
    if dialect.needs_model and not (config.model or dialect.model):
        raise ConfigError(
            f"The provider '{provider}' needs a model.",
            'Add model = "NAME" to baremo.toml, with the name that the server knows it by.',
        )
    if config.temperature is not None and not dialect.takes_temperature:
        raise ConfigError(
            f"{dialect.title} refuses any temperature.", "Take temperature out of baremo.toml."
        )


def endpoint(provider: Provider, config: ChatModelConfig) -> Endpoint:
    """Resolves the settings against the environment. Raises ConfigError if that lacks a part."""
    dialect = DIALECTS[provider]
    base = _split(resolve(config.base_url or dialect.base_url or ""))
    base = base._replace(path=_base_path(base), fragment="")
    model = resolve(config.model) if config.model else dialect.model
    headers: dict[str, str] = {}
    signer, credential = None, f"the key in {_key_variable(dialect, config)}"
    if dialect.protocol == "anthropic":
        path = base.path.removesuffix("/v1") + "/v1/messages"
        headers["anthropic-version"] = _ANTHROPIC_VERSION
    elif dialect.protocol == "converse":
        path, model = f"{base.path}/model/{quote(model or '', safe='')}/converse", None
        if not (config.auth or config.api_key_env or os.getenv(dialect.key_variable or "")):
            signer = signer_for(base.hostname or "")
    else:
        path = base.path + "/chat/completions"
    if config.auth:
        credential = "the token of the auth table in baremo.toml"
    elif signer:
        credential = "the key in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
    elif key := _key(dialect, config):
        bearer = dialect.key_header == "Authorization"
        headers[dialect.key_header] = f"Bearer {key}" if bearer else key
    url = base._replace(path=path).geturl()
    return Endpoint(model, url, _responses(base, model), headers, signer, credential)


def _responses(base: SplitResult, model: str | None) -> tuple[str, str | None]:
    if older := _DEPLOYMENT.fullmatch(base.path):  # Azure has no Responses under a deployment
        base, model = base._replace(path=f"{older[1]}/v1", query=""), older[2]
    return base._replace(path=base.path + "/responses").geturl(), model


def identity(provider: Provider, config: ChatModelConfig) -> dict[str, str | None]:
    """Which model this is, the same on a laptop and in CI, and with no secret.

    A loopback port, the credentials and query of the URL, and a `${TOKEN}` in its path are left
    out. A model that changes behind them shows as another served model.
    """
    dialect = DIALECTS[provider]
    written = config.base_url or dialect.base_url or ""
    try:
        base = urlsplit(_resolved_if_set(written))
        host, port = base.hostname or "", base.port
        path = _base_path(urlsplit(written) if "://" in written else base)
    except ValueError:
        raise _bad_url() from None
    return {
        "provider": provider,
        "server": ("loopback" if is_loopback(host) else f"{host}:{port or ''}") + path,
        "model": _resolved_if_set(config.model) if config.model else dialect.model,
    }


def _key_variable(dialect: Dialect, config: ChatModelConfig) -> str:
    """The variable, for a message. A value that looks like no variable may be the key itself."""
    name = config.api_key_env or dialect.key_variable
    return name if name and name.isupper() else "the variable that api_key_env names"


def _key(dialect: Dialect, config: ChatModelConfig) -> str:
    name = config.api_key_env or dialect.key_variable
    key = os.environ.get(name, "").strip() if name else ""
    shown = _key_variable(dialect, config)
    if not key and (dialect.needs_key or config.api_key_env):
        signs = dialect.protocol == "converse" and not config.api_key_env
        other = ", or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY" if signs else ""
        raise NoKey(f"{dialect.title} needs a key, and {shown} is not set.", f"Set {shown}{other}.")
    if not (key.isascii() and key.isprintable()):
        raise ConfigError(
            f"The key in {shown} holds a line break or a character that no key has.",
            "Copy the key again, with nothing around it.",
        )
    remember_secret(key)
    return key


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    raise _bad_url()


def _bad_url() -> ConfigError:
    return ConfigError(
        "base_url in baremo.toml is not an http or https address.",
        'Write it whole, such as "http://localhost:8000/v1".',
    )


def _base_path(base: SplitResult) -> str:
    return base.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/messages")


def _resolved_if_set(text: str) -> str:
    return REFERENCE.sub(lambda name: os.environ.get(name[1], name[0]).strip(), text)
