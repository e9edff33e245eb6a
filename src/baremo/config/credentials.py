"""Which values in a target's config are secrets, told by the names that they stand under."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from baremo.config.environment import REFERENCE, remember_secret, resolve, without_secrets
from baremo.config.placeholders import PLACEHOLDER
from baremo.config.target import HttpTargetConfig

_SECRET_NAME = re.compile(
    r"(?i)(token|secret|password|passwd|authorization|cookie|credentials?|signature"
    r"|(^|[-_])auth|(^|api_?|access_?|secret_?|-)key)$"
)
_IN_URL = re.compile(r"://[^/:@]*:(?P<password>[^/]+)@|[?&](?P<name>[\w-]+)=(?P<value>[^&#]+)")


def plain_variables(written: dict[str, Any]) -> Iterator[str]:
    """The environment variables that the config uses for something other than a secret."""
    for key, text in _named_texts(written):
        for name in REFERENCE.findall(text):
            if not (name.endswith("_KEY") or _SECRET_NAME.search(name) or _SECRET_NAME.search(key)):
                yield name


def remember_secrets(config: HttpTargetConfig) -> None:
    """Keeps the secrets written in the file out of messages, in their URL-escaped form too."""
    for name, text in _named_texts([config.headers, config.params, config.body]):
        if _SECRET_NAME.search(name) and not PLACEHOLDER.search(text):
            _remember(re.sub(r"(?i)^(bearer|basic|token) +", "", resolve(text)))
    for part in _IN_URL.finditer(resolve(config.url)):
        if secret := _secret_in(part):
            _remember(secret)


def _remember(secret: str) -> None:
    if secret == without_secrets(secret):
        remember_secret(secret)
    if (escaped := quote(secret, safe="")) != secret:
        remember_secret(escaped)


def _secret_in(part: re.Match[str]) -> str | None:
    named_as_one = part["name"] and _SECRET_NAME.search(part["name"])
    return part["value"] if named_as_one else part["password"]


def without_literal_secrets(value: Any, name: str = "") -> Any:
    """The config without the secrets written in it, so that a new key changes no fingerprint."""
    if isinstance(value, dict):
        return {key: without_literal_secrets(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [without_literal_secrets(inner, name) for inner in value]
    if not isinstance(value, str):
        return value
    if _SECRET_NAME.search(name):
        return PLACEHOLDER.findall(value)
    return _IN_URL.sub(lambda part: "" if _secret_in(part) else part[0], value)


def _named_texts(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _named_texts(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _named_texts(inner, name)
