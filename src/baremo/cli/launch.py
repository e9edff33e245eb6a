"""Calls a pipeline function: as its Prefect flow if PREFECT_API_URL is set, else directly."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from typing import Any, ParamSpec, TypeVar, cast

from baremo.app.workspace import Workspace
from baremo.config.project import Project

P = ParamSpec("P")
T = TypeVar("T")

# Pipeline function: the module in baremo.flows whose flow, of the same name, takes its arguments.
_FLOWS = {
    "Logs.ingest": "ingest",
    "Traffic.sample": "sample",
    "Bugs.add": "bug_inbox",
    "Calibration.calibrate": "calibrate",
    "Runs.run": "eval",
    "Runs.rescore": "rescore",
    "TrendAnalysis.over_time": "trends",
}


def launch(
    function: Callable[P, T],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    subject = getattr(function, "__self__", None)
    workspace = subject.workspace if subject else Workspace(cast(Project, args[0]))
    project, given = workspace.project, args if subject else args[1:]
    # Standard output is for the result alone, whatever a library prints.
    with redirect_stdout(sys.stderr):
        workspace.ready()
        flow = _FLOWS.get(function.__qualname__)
        if not flow or not os.environ.get("PREFECT_API_URL"):
            return function(*args, **kwargs)
        with prefect_session(project):
            run = flows_module("support.command").run_for_command
            return cast(T, run(getattr(flows_module(flow), flow), project.root, *given, **kwargs))


@contextmanager
def prefect_session(project: Project) -> Iterator[None]:
    """Within it, `launch` runs flows: on the user's server, or else on one of the project's."""
    with flows_module("serve.server").server_for(project, ui=False):
        yield


def flows_module(name: str) -> Any:
    return import_module(f"baremo.flows.{name}")
