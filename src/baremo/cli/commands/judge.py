"""The command that calibrates the judge."""

from pathlib import Path

from baremo.app.workspace import Workspace
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Options
from baremo.cli.output import show
from baremo.cli.render.judge import print_calibration


def calibrate(file: Path | None = None, /, *, options: Options = DEFAULTS) -> int:
    """
    Parameters
    ----------
    file
        A table or JSONL with input, answer and label. By default, the project's own labels.
    """
    workspace = Workspace.open(options.project)
    result = launch(workspace.calibration.calibrate, file=str(file.absolute()) if file else None)
    show(options, result, print_calibration, result, workspace.project.config)
    return 0 if result.calibrated else 1
