"""What makes a function one of baremo's flows, and how the command line calls one."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any, ParamSpec

from prefect import Flow, flow
from prefect._internal.concurrency.cancellation import shield
from prefect.client.schemas.objects import FlowRun, State
from prefect.context import FlowRunContext
from prefect.exceptions import Abort, CancelledRun, FailedRun
from prefect.runtime import flow_run
from prefect.settings import PREFECT_API_URL
from prefect.states import Cancelled, Completed, Failed

from baremo.app.notify import tell
from baremo.app.upkeep import ready_store
from baremo.config.project import Project, load_project
from baremo.domain.errors import BaremoError
from baremo.domain.progress import current_watcher, watched_by

from .clean import FlowFault, clean
from .link import Link, current_link, exit_in_time
from .server import refuse_unreachable
from .watcher import FlowWatcher, without_raw_errors

P = ParamSpec("P")

# The UI colours a state by its type, and bad news under a green tick would read as a Go.
_STATE_TYPES = {
    **dict.fromkeys(("Failed", "No-Go", "Drifted", "Drifting", "Uncalibrated"), Failed),
    **dict.fromkeys(("Inconclusive", "Stopped", "Unchecked"), Cancelled),
}


@dataclass(frozen=True)
class Ending:
    """What a flow found, and the state that the UI names it by."""

    result: object
    state: str = "Completed"
    message: str = ""


@dataclass
class _Call:
    arguments: dict[str, Any]
    ending: Ending | None = None
    fault: FlowFault | None = None


_call: ContextVar[_Call | None] = ContextVar("call", default=None)


def baremo_flow(name: str) -> Callable[[Callable[P, Ending]], Flow[P, State[None]]]:
    def decorate(function: Callable[P, Ending]) -> Flow[P, State[None]]:
        @wraps(function)
        def framed(*args: P.args, **kwargs: P.kwargs) -> State[None]:
            call = _call.get() or _Call({})
            arguments = dict(flow_run.parameters) | call.arguments
            # Prefect interrupts a deployment's run if it cannot renew the lease on its slot.
            with shield():
                _work(call, lambda: _perform(function, arguments), name, arguments["project"])
            if call.fault:
                raise call.fault
            ending = call.ending
            assert ending is not None
            for logger in ("prefect.flow_runs", "prefect.engine"):
                logging.getLogger(logger).addFilter(_is_no_named_ending)
            state = _STATE_TYPES.get(ending.state, Completed)
            return state(name=ending.state, message=clean(ending.message) or None)

        as_flow = flow(name=name, persist_result=False, on_failure=[_tell], on_crashed=[_tell])
        return as_flow(framed)

    return decorate


def _work(call: _Call, perform: Callable[[], Ending], name: str, project: str) -> None:
    link = Link()
    token = current_link.set(link)
    try:
        with watched_by(FlowWatcher(also=current_watcher())):
            call.ending = without_raw_errors(perform)
    except FlowFault as fault:
        call.fault = fault
    finally:
        current_link.reset(token)
        link.close()
    if not link.delivered():
        _end_unreported(call, name, project)


def _end_unreported(call: _Call, name: str, project: str) -> None:
    """Spares Prefect's minutes of trying to report, unless another program called the flow."""
    state = call.ending.state if call.ending else "Failed"
    news = (
        f"the Prefect server was lost, so it does not show that the {name} flow ended as {state}."
    )
    print(news[0].upper() + news[1:], file=sys.stderr)
    with suppress(BaremoError):
        tell(load_project(project), news)
    if call.arguments:
        raise Abort(news)
    if (context := FlowRunContext.get()) and context.flow_run and context.flow_run.deployment_id:
        exit_in_time(1)


def _perform(function: Callable[..., Ending], arguments: dict[str, Any]) -> Ending:
    ready_store(load_project(arguments["project"]))
    return function(**arguments)


def call_flow(name: str, project: Project, arguments: dict[str, Any]) -> object:
    """Run a flow here and now. A path or a URL may be personal, so Prefect is told no text."""
    called: Flow[..., State[None]] = getattr(import_module(f"..{name}", __package__), name)
    recorded = {
        key: "(not recorded)" if isinstance(value, str | Path) else value
        for key, value in arguments.items()
        if isinstance(value, str | Path | int | float)
    }
    call = _Call(arguments | {"project": str(project.root)})
    token = _call.set(call)
    _quieten_console()
    try:
        state = called(project=str(project.root), **recorded, return_state=True)
        if not (call.ending or call.fault):
            state.result()
    except (Exception, Abort):
        if not (call.ending or call.fault):  # else only the report to the server has failed
            refuse_unreachable(PREFECT_API_URL.value())
            raise
    finally:
        _call.reset(token)
    if call.fault:
        raise call.fault.error from None
    assert call.ending is not None
    return call.ending.result


def _quieten_console() -> None:
    """The command reports for itself; Prefect's log still reaches its UI."""
    for logger in (logging.getLogger(), logging.getLogger("prefect")):
        for handler in logger.handlers:
            if handler.name == "console":
                handler.setLevel(logging.CRITICAL)


def _is_no_named_ending(record: logging.LogRecord) -> bool:
    """Prefect logs a red or grey ending with a traceback, as though the flow had crashed."""
    return not (record.exc_info and isinstance(record.exc_info[1], FailedRun | CancelledRun))


def _tell(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    if state.name not in ("Failed", "Crashed"):
        return
    with suppress(BaremoError):  # a config that cannot be read names no webhook
        project = load_project(flow_run.parameters["project"])
        ended = "crashed" if state.is_crashed() else "failed"
        tell(project, f"the {flow.name} flow {ended} (flow run {flow_run.id}). Its log says why.")
