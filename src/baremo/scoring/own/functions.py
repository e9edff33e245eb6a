"""Loads the user's functions once, before any call, to learn what they take and are made of."""

import difflib
from collections.abc import Collection, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from baremo.config.environment import resolve
from baremo.config.project import Project
from baremo.domain.errors import ConfigError
from baremo.runtime.blocking import run_sync
from baremo.runtime.python_pool import UserCode, WorkerPool
from baremo.scoring.own.sources import with_imports

ARGUMENTS = ("answer", "value", "input", "expected", "vars", "context", "tool_calls", "turns")
_BY_NAME = ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")


@dataclass(frozen=True)
class OwnFunction:
    """It is given the arguments that it `takes`, and has no default for those that it `needs`."""

    title: str
    place: str
    name: str
    takes: tuple[str, ...]
    needs: tuple[str, ...]


@dataclass(frozen=True)
class OwnCode:
    """The functions by the name of their check or metric, and the files that hold their code."""

    project: Project
    functions: Mapping[str, OwnFunction] = field(default_factory=dict)
    files: Collection[Path] = ()


def load_own_code(project: Project) -> OwnCode:
    """Raises ConfigError for a function that cannot be loaded or called."""
    return run_sync(_load(project)) if _configured(project) else OwnCode(project)


def open_pool(project: Project, place: str) -> WorkerPool:
    """Each file has its own workers, so that two folders may each have a `helpers.py`."""
    config = project.config
    names = dict.fromkeys(name for at, name in _configured(project).values() if at == place)
    python = config.own_code.python or getattr(config.target, "python", None)
    code = UserCode("scorers", place, [*names], f"your code in '{place}'", "own_code", python)
    return WorkerPool(code, project.root, config.concurrency)


def _configured(project: Project) -> dict[str, tuple[str, str]]:
    """The place and the name of each check's and each metric's function."""
    written = project.config.checks | project.config.own_metrics
    return {key: resolve(function).rpartition(":")[::2] for key, function in written.items()}


async def _load(project: Project) -> OwnCode:
    greetings: dict[str, dict[str, Any]] = {}
    functions, files = {}, set()
    for key, (place, name) in _configured(project).items():
        if place not in greetings:
            async with aclosing(open_pool(project, place)) as pool:
                greetings[place] = said = await pool.describe()
            # A file outside the project brings the modules that are beside it.
            beside = [str(Path(place).parent)] if place.endswith(".py") else []
            files |= with_imports(project.root, said["files"], [*said["folders"], *beside])
        kind = "check" if key in project.config.checks else "metric"
        parameters = greetings[place]["parameters"][name]
        title = f"the {kind} {key}"
        functions[key] = OwnFunction(title, place, name, *_arguments(title, kind, parameters))
    return OwnCode(project, functions, files)


def _arguments(
    title: str, kind: str, parameters: list[tuple[str, str, bool]]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What a function takes and needs, given each parameter's name, kind and if it's optional."""
    offered = [name for name in ARGUMENTS if kind == "check" or name != "value"]
    named = [name for name, how, _ in parameters if how in _BY_NAME and name in offered]
    needed = [name for name, how, optional in parameters if not optional and "VAR" not in how]
    for name in needed:
        if name not in named:
            near = difflib.get_close_matches(name, set(offered) - {name}, n=1)
            raise ConfigError(
                f"The function of {title} wants the argument '{name}', which cannot be given."
                + (f" Did you mean '{near[0]}'?" if near else ""),
                f"A {kind} takes any of these, by name: {', '.join(offered)}.",
            )
    takes_all = any(how == "VAR_KEYWORD" for _, how, _ in parameters)
    return tuple(offered if takes_all else named), tuple(needed)
