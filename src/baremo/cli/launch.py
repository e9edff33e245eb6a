"""Calls a pipeline function, directly or as its Prefect flow."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Concatenate, ParamSpec, TypeVar

from baremo.config.project import Project

P = ParamSpec("P")
T = TypeVar("T")


def launch(
    function: Callable[Concatenate[Project, P], T],
    project: Project,
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    # Standard output is for the result alone, whatever a library prints.
    with redirect_stdout(sys.stderr):
        return function(project, *args, **kwargs)


through_flow = launch


@contextmanager
def prefect_session(project: Project) -> Iterator[None]:
    yield
