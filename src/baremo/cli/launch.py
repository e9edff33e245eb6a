"""Calls a pipeline function: as its Prefect flow if PREFECT_API_URL is set, else directly."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from baremo.app.upkeep import ready_store
from baremo.config.project import Project

P = ParamSpec("P")
T = TypeVar("T")

# Pipeline function: the module in baremo.flows whose flow, of the same name, takes its arguments.
_FLOWS = {
    "ingest": "ingest",
    "sample": "sample",
    "add_bugs": "bug_inbox",
    "calibrate": "calibrate",
    "run": "eval",
    "rescore": "rescore",
    "trends": "trends",
}


def launch(
    function: Callable[Concatenate[Project, P], T],
    project: Project,
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    # Standard output is for the result alone, whatever a library prints.
    with redirect_stdout(sys.stderr):
        ready_store(project)
        flow = _FLOWS.get(function.__name__)
        if not flow or not os.environ.get("PREFECT_API_URL"):
            return function(project, *args, **kwargs)
        with prefect_session(project):
            run = flows_module("support.command").run_for_command
            return cast(T, run(getattr(flows_module(flow), flow), project.root, *args, **kwargs))


@contextmanager
def prefect_session(project: Project) -> Iterator[None]:
    """Within it, `launch` runs flows: on the user's server, or else on one of the project's."""
    with flows_module("serve.server").server_for(project, ui=False):
        yield


def flows_module(name: str) -> Any:
    return import_module(f"baremo.flows.{name}")
