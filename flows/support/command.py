"""Runs a flow for a command, which prints the result and reports errors itself."""

import inspect
import logging
from dataclasses import asdict
from functools import partial, wraps
from pathlib import Path
from typing import Any

from prefect import Flow, State
from prefect.exceptions import Abort

from baremo.app.runs.plan import RunOptions

from .decorators import FlowResult, execute, prefect_flow, warn_if_server_lost
from .errors import MaskedError


def run_for_command(flow: Flow[..., Any], root: Path, *args: Any, **kwargs: Any) -> object:
    """The flow's `FlowResult.value`. A path or a URL may be personal, so none is recorded."""
    body = inspect.unwrap(flow.fn)
    if args and isinstance(args[0], RunOptions):  # its fields are the eval flow's parameters
        kwargs, args = asdict(args[0]), ()
    arguments = inspect.signature(body).bind(str(root), *args, **kwargs).arguments
    recorded = {
        name: "(not recorded)" if isinstance(value, str | Path) else value
        for name, value in arguments.items()
        if isinstance(value, str | Path | int | float)
    }
    result: FlowResult | None = None

    @wraps(body)
    def run(*_: object, **__: object) -> State[None]:
        nonlocal result
        result = execute(partial(body, **arguments))
        if warn_if_server_lost(result):
            raise Abort  # or Prefect would try for minutes to report the state
        return result.as_state()

    _silence_console()
    try:
        prefect_flow(flow.name, run)(**recorded | {"project": str(root)})
    except (Exception, Abort):
        if result is None:  # otherwise it is only a state that is not green, or a lost server
            raise
    assert result is not None
    if isinstance(result.value, MaskedError):
        raise result.value.original from None
    return result.value


def _silence_console() -> None:
    for logger in (logging.getLogger(), logging.getLogger("prefect")):
        for handler in logger.handlers:
            if handler.name == "console":
                handler.setLevel(logging.CRITICAL)
