"""The target that a project configures. Each kind is imported only when it is used."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from baremo.config.connection import ConnectionConfig
from baremo.config.environment import REFERENCE, remember_secret, resolve, without_secrets
from baremo.config.placeholders import PLACEHOLDER
from baremo.config.project import Project
from baremo.config.target import HttpTargetConfig, TargetConfig
from baremo.domain.errors import ConfigError
from baremo.targets.replies import Observer
from baremo.targets.target import Target

_SECRET_NAME = re.compile(
    r"(?i)(token|secret|password|passwd|authorization|cookie|credentials?|signature"
    r"|(^|[-_])auth|(^|api_?|access_?|secret_?|-)key)$"
)
_IN_URL = re.compile(r"://[^/:@]*:(?P<password>[^/]+)@|[?&](?P<name>[\w-]+)=(?P<value>[^&#]+)")
# How the target is reached, which changes none of its answers.
_INCIDENTAL = {*ConnectionConfig.model_fields, "tracks", "workers", "prices", "api_key_env"}


def open_target(project: Project, observer: Observer | None = None) -> Target:
    """Calls nothing. `observer` is shown each reply before its paths are read."""
    config = _configured(project)
    match config.kind:
        case "http":
            from baremo.targets.http_target import HttpTarget

            _remember_secrets(config)
            return HttpTarget(project, config, observer)
        case "chat":
            from baremo.targets.chat import ChatTarget

            return ChatTarget(project, config)
        case "python":
            from baremo.targets.python import PythonTarget

            return PythonTarget(project, config, observer)
        case "command":
            from baremo.targets.command import CommandTarget

            return CommandTarget(project, config, observer)
        case "recorded":
            from baremo.targets.recorded import RecordedTarget

            return RecordedTarget()


def definition(project: Project) -> dict[str, Any]:
    """What defines the target. Another address or edited code changes it; a new key does not."""
    config = _configured(project)
    written = config.model_dump(mode="json", exclude=_INCIDENTAL, exclude_defaults=True)
    written.get("auth", {}).pop("command", None)  # its arguments may be credentials
    variables = {
        name: _digest(os.environ.get(name, "").strip().encode())
        for key, text in _named_texts(written)
        for name in REFERENCE.findall(text)
        if not (name.endswith("_KEY") or _SECRET_NAME.search(name) or _SECRET_NAME.search(key))
    }
    code = [_digest(file.read_bytes().replace(b"\r\n", b"\n")) for file in _code(project, config)]
    return {"config": _without_literal_secrets(written), "variables": variables, "code": code}


def _configured(project: Project) -> TargetConfig:
    if project.config.target is None:
        raise ConfigError(
            "baremo.toml has no [target] table.",
            'Add one, with kind = "http", "chat", "python", "command" or "recorded".',
        )
    return project.config.target


def _code(project: Project, config: TargetConfig) -> list[Path]:
    """The project's files that the config itself names as the program."""
    names: list[str] = []
    if config.kind == "command":
        names = list(config.command)
    elif config.kind == "python":
        place = config.callable.rpartition(":")[0]
        module = place.replace(".", "/")
        forms = (f"{module}.py", f"{module}/__init__.py")
        names = [place] if place.endswith(".py") else [*forms, *(f"src/{at}" for at in forms)]
    # `os.path.isfile` is false, where `Path.is_file` raises, for an argument too long for a name.
    files = [project.root / name for name in names if not Path(name).is_absolute()]
    return [file for file in files if os.path.isfile(file)]  # noqa: PTH113


def _remember_secrets(config: HttpTargetConfig) -> None:
    """Those written in the file itself, and the form that each takes in a URL."""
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


def _without_literal_secrets(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _without_literal_secrets(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without_literal_secrets(inner, name) for inner in value]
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


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
