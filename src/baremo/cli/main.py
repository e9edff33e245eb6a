"""The entry point: runs a command, and turns any error into a message and an exit code."""

import gc
import io
import os
import sys
import traceback
from collections.abc import Sequence

from cyclopts import CycloptsError

from baremo.cli.app import app
from baremo.domain.errors import BaremoError, Crash

_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # A run makes many objects and few cycles; collecting them took a tenth of its time.
    gc.set_threshold(100_000, 50, 100)
    code = call(sys.argv[1:])
    if flows := sys.modules.get("baremo.flows.support.connection"):
        flows.exit_in_time(code)
    gc.freeze()  # spares the last collection, at exit
    sys.exit(code)


def call(arguments: Sequence[str]) -> int:
    try:
        return _dispatch(_command_first(list(arguments)))
    except BaremoError as error:
        return _report(error, arguments)
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return _INTERRUPTED
    except BaseException as error:
        # rich turns a closed pipe into an exit with 1, which would be No-Go.
        if isinstance(error.__context__ or error, BrokenPipeError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _PIPE_CLOSED
        if os.environ.get("BAREMO_DEBUG"):
            traceback.print_exception(error)
        return _report(Crash.of(error), arguments)


def _dispatch(arguments: list[str]) -> int:
    from baremo.cli.progress import TerminalWatcher
    from baremo.domain.progress import watched_by

    if not arguments:
        app.help_print([])
        return BaremoError.exit_code
    try:
        command, bound, _ = app.parse_args(arguments)
    except CycloptsError as error:
        error.verbose = False
        usage = " ".join(["baremo", *(error.command_chain or ()), "--help"])
        raise BaremoError(str(error), f"See `{usage}`.") from None
    with watched_by(TerminalWatcher()):
        return int(command(*bound.args, **bound.kwargs) or 0)


def _command_first(arguments: list[str]) -> list[str]:
    """Let --project and --json stand before the command too."""
    leading: list[str] = []
    while arguments and arguments[0].split("=")[0] in ("--project", "--json"):
        taken = 2 if arguments[0] == "--project" else 1
        leading, arguments = leading + arguments[:taken], arguments[taken:]
    return arguments + leading


def _report(error: BaremoError, arguments: Sequence[str]) -> int:
    from baremo.cli.output import print_json
    from baremo.config.environment import without_secrets
    from baremo.domain.text import printable

    cause, remedy = (printable(without_secrets(text)) for text in (error.cause, error.remedy))
    print(f"Error: {cause}\n{remedy}".rstrip(), file=sys.stderr)
    if "--json" in arguments:
        print_json({"error": cause, "remedy": remedy})
    return error.exit_code
