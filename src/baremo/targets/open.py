"""Opens the target that a project configures. Each kind is imported only when it is used."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from baremo.config.connection import ConnectionConfig
from baremo.config.credentials import plain_variables, remember_secrets, without_literal_secrets
from baremo.config.environment import resolve
from baremo.config.project import Project
from baremo.config.target import TargetConfig
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError
from baremo.privacy.fields import map_data_text
from baremo.privacy.fill import fill_placeholders
from baremo.targets.replies.reader import Observer
from baremo.targets.target import Target

# Settings for how the target is reached, which do not change its answers.
_NOT_IN_DEFINITION = {
    *ConnectionConfig.model_fields,
    "tracks",
    "workers",
    "api_key_env",
    "prices",
    "usage",
}


def open_target(project: Project, observer: Observer | None = None) -> Target:
    """The project's target, not yet called. `observer` sees each reply before it is read."""
    config = _configured(project)
    match config.kind:
        case "http":
            from baremo.targets.http import HttpTarget

            remember_secrets(config)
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

            return RecordedTarget(config)


def as_asked(project: Project, case: Case) -> Case:
    """The case as the target gets it: with the default variables, and its placeholders filled."""
    config = _configured(project)
    if config.kind != "recorded" and config.vars:
        defaults = map_data_text(config.vars, lambda text, _: resolve(text))
        given = {n: v for n, v in case.vars.items() if v is not None or n not in defaults}
        case = replace(case, vars=defaults | given)
    return fill_placeholders(case, project.config.privacy)


def definition(project: Project) -> dict[str, Any]:
    """What the target's fingerprint covers: its address, settings and code, but no credential."""
    config = _configured(project)
    written = config.model_dump(mode="json", exclude=_NOT_IN_DEFINITION, exclude_defaults=True)
    written.get("auth", {}).pop("command", None)  # its arguments may be credentials
    variables = {
        name: _digest(os.environ.get(name, "").strip().encode())
        for name in plain_variables(written)
    }
    code = [
        _digest(file.read_bytes().replace(b"\r\n", b"\n"))
        for file in _program_files(project, config)
    ]
    return {"config": without_literal_secrets(written), "variables": variables, "code": code}


def _configured(project: Project) -> TargetConfig:
    if project.config.target is None:
        raise ConfigError(
            "baremo.toml has no [target] table.",
            'Add one, with kind = "http", "chat", "python", "command" or "recorded".',
        )
    return project.config.target


def _program_files(project: Project, config: TargetConfig) -> list[Path]:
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


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
