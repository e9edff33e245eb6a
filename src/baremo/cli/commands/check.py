from typing import TYPE_CHECKING, Any

from baremo.cli.health_summary import print_checked
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Flag, Options
from baremo.cli.output import show
from baremo.config.project import load_project
from baremo.domain.errors import BaremoError

if TYPE_CHECKING:
    from rich.console import Console


def command(*, live: Flag = False, options: Options = DEFAULTS) -> int:
    """
    Parameters
    ----------
    live
        Also ask the target once, and show what was read from its reply.
    """
    from baremo.app.check import check
    from baremo.app.runs.live import try_target
    from baremo.cli.live_summary import live_document, print_live

    project = load_project(options.project)
    checked = launch(check, project)
    trial = launch(try_target, project) if live else None
    ok = not checked.problems and (trial is None or trial.ok)
    document: dict[str, Any] = {"ok": ok, **vars(checked), "live": trial and live_document(trial)}

    def render(console: "Console") -> None:
        print_checked(console, checked)
        if trial:
            console.print()
            print_live(console, trial)

    show(options, document, render)
    return 0 if ok else BaremoError.exit_code
