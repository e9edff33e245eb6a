from pathlib import Path
from typing import TYPE_CHECKING

from baremo.app.import_run import Imported, import_runs
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Options
from baremo.cli.output import show, styled
from baremo.config.project import load_project
from baremo.domain.text import counted

if TYPE_CHECKING:
    from rich.console import Console


def command(file: Path, /, *more: Path, options: Options = DEFAULTS) -> None:
    """
    Parameters
    ----------
    file
        What `baremo run --json` printed, in CI for example.
    more
        More such files.
    """
    files = [str(path.absolute()) for path in (file, *more)]
    imported = launch(import_runs, load_project(options.project), files=files)
    show(options, {"runs": imported}, lambda console: _print(console, imported))


def _print(console: "Console", imported: list[Imported]) -> None:
    for run in imported:
        about = ", ".join(filter(None, [run.verdict and run.verdict.label, run.branch]))
        done = "was added to the history" if run.added else "is in the history already"
        erased = f", without {counted(run.erased_cases, 'erased case')}" if run.erased_cases else ""
        console.print(styled(f"Run {run.run_id} ({about}) {done}{erased}."))
