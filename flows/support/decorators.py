"""Prefect's `@flow` and `@task`, set up to persist nothing and to mask every error."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

import prefect
from prefect import Flow, State, Task, runtime
from prefect._internal.concurrency.cancellation import shield
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import FlowRun, TaskRun
from prefect.exceptions import CancelledRun, FailedRun
from prefect.states import Cancelled, Completed, Failed

from baremo.app.workspace import Workspace
from baremo.config.project import load_project
from baremo.domain.errors import BaremoError
from baremo.domain.progress import current_watcher, watched_by

from .connection import exit_in_time, flush
from .errors import MaskedError, mask, with_masked_errors
from .ui import UiWatcher, log

P = ParamSpec("P")
T = TypeVar("T")

# The UI colours a state by its type, and bad news under a green tick would read as a Go.
_RED = {"Failed", "No-Go", "Drifted", "Drifting", "Uncalibrated", "Unknown format"}
_GREY = {"Inconclusive", "Stopped", "Unchecked"}


@dataclass(frozen=True)
class FlowResult:
    """The flow run's final state and message. `value` is only for a command to print."""

    state: str = "Completed"
    message: str = ""
    value: object = None

    def as_state(self) -> State[Any]:
        error = self.value if isinstance(self.value, MaskedError) else None
        state = Failed if self.state in _RED else Cancelled if self.state in _GREY else Completed
        return state(name=self.state, message=mask(self.message) or None, data=error)


def task(name: str, *, retry: bool = False) -> Callable[[Callable[P, T]], Task[P, T]]:
    """With `retry`, a transient network fault runs the whole task again, up to three times."""

    def decorate(step: Callable[P, T]) -> Task[P, T]:
        @wraps(step)
        def run(*args: P.args, **kwargs: P.kwargs) -> T:
            return with_masked_errors(partial(step, *args, **kwargs))

        return Task(
            run,
            name=name,
            task_run_name=name,
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=3 if retry else 0,
            retry_delay_seconds=[2, 10, 30],
            retry_condition_fn=_is_transient,
        )

    return decorate


def flow(name: str) -> Callable[[Callable[P, FlowResult]], Flow[P, State[None]]]:
    """The function's first parameter is `project`, the project's folder."""

    def decorate(body: Callable[P, FlowResult]) -> Flow[P, State[None]]:
        @wraps(body)
        def run(*args: P.args, **kwargs: P.kwargs) -> State[None]:
            result = execute(partial(body, *args, **kwargs))
            if warn_if_server_lost(result) and runtime.deployment.id:
                exit_in_time(1)
            return result.as_state()

        return prefect_flow(name, run)

    return decorate


def prefect_flow(name: str, run: Callable[P, T]) -> Flow[P, T]:
    hooks: list[Any] = [_notify_failure]
    return prefect.flow(name=name, persist_result=False, on_failure=hooks, on_crashed=hooks)(run)


def execute(body: Callable[[], FlowResult]) -> FlowResult:
    """Run a flow's body. An error becomes a Failed result with one message."""
    for logger in ("prefect.flow_runs", "prefect.task_runs", "prefect.engine"):
        logging.getLogger(logger).addFilter(_is_worth_logging)
    try:
        # Unshielded, a deployment's run is interrupted if the lease on its slot cannot be renewed.
        with shield(), watched_by(UiWatcher(current_watcher())):
            result = with_masked_errors(body)
    except MaskedError as error:
        result = FlowResult("Failed", str(error), error)
    if result.state == "Failed":
        log(result.message, logging.ERROR)
    else:
        log(f"{result.state}. {result.message}".strip())
    return result


def warn_if_server_lost(result: FlowResult) -> bool:
    if flush():
        return False
    news = (
        "Prefect server was lost, so it does not show that the "
        f"{runtime.flow_run.flow_name} flow ended as {result.state}."
    )
    print(f"The {news}", file=sys.stderr)
    _notify(_project(), f"the {news}")
    return True


def _project() -> str:
    return str(runtime.flow_run.parameters["project"])


def _is_transient(task: Task[..., Any], task_run: TaskRun, state: State[Any]) -> bool:
    return isinstance(state.data, MaskedError) and state.data.is_transient


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Drops Prefect's repetitions of a result, whose tracebacks make a No-Go look like a crash."""
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(error, MaskedError | FailedRun | CancelledRun):
        return False
    return not str(record.msg).startswith(("Finished in state", "Running hook", "Hook "))


def _notify_failure(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    if state.name in ("Failed", "Crashed"):
        news = f"the {flow.name} flow {state.name.lower()} (flow run {flow_run.id})."
        _notify(flow_run.parameters["project"], f"{news} Its log says why.")


def _notify(project: str, news: str) -> None:
    with suppress(BaremoError):  # a config that cannot be read names no webhook
        # Not `open`: the news may be that the store is damaged.
        Workspace(load_project(project)).notifications.post(news)
