"""Where a provider is, which model to ask for, and with what key."""

import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from baremo.config.environment import REFERENCE, remember_secret, resolve
from baremo.config.judge import ChatModelConfig, Provider
from baremo.domain.errors import ConfigError
from baremo.providers.catalog import DIALECTS, Dialect

_ANTHROPIC_VERSION = "2026-10-21"
_EXAMPLE_URLS = {"azure": "https://RESOURCE.openai.azure.com/openai/v1"}


class NoKey(ConfigError):
    pass


@dataclass(frozen=True, slots=True)
class Endpoint:
    model: str | None
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)


def check_settings(provider: Provider, config: ChatModelConfig) -> None:
    """All that can be known without the environment."""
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
    dialect = DIALECTS[provider]
    base = _split(resolve(config.base_url or dialect.base_url or ""))
    if dialect.protocol == "anthropic":
        path = _base_path(base).removesuffix("/v1") + "/v1/messages"
        headers = {"anthropic-version": _ANTHROPIC_VERSION}
    else:
        path, headers = _base_path(base) + "/chat/completions", {}
    if key := _key(dialect, config):
        bearer = dialect.key_header == "Authorization"
        headers[dialect.key_header] = f"Bearer {key}" if bearer else key
    model = resolve(config.model) if config.model else dialect.model
    return Endpoint(model, base._replace(path=path, fragment="").geturl(), headers)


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
        "server": ("loopback" if _is_loopback(host) else f"{host}:{port or ''}") + path,
        "model": _resolved_if_set(config.model) if config.model else dialect.model,
    }


def key_variable(dialect: Dialect, config: ChatModelConfig) -> str:
    """For messages. What is not written like a variable's name may be the key itself."""
    name = config.api_key_env or dialect.key_variable
    return name if name and name.isupper() else "the variable that api_key_env names"


def _key(dialect: Dialect, config: ChatModelConfig) -> str:
    name = config.api_key_env or dialect.key_variable
    key = os.environ.get(name, "").strip() if name else ""
    shown = key_variable(dialect, config)
    if not key and (dialect.needs_key or config.api_key_env):
        raise NoKey(f"{dialect.title} needs a key, and {shown} is not set.", f"Set {shown}.")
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


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
