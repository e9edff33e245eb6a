from pathlib import Path

from baremo.app.calibrate import calibrate
from baremo.cli.calibration_summary import print_calibration
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Options
from baremo.cli.output import show
from baremo.config.project import load_project


def command(file: Path | None = None, /, *, options: Options = DEFAULTS) -> int:
    """
    Parameters
    ----------
    file
        A table or JSONL with input, answer and label. By default, the project's own labels.
    """
    project = load_project(options.project)
    result = launch(calibrate, project, file=str(file.absolute()) if file else None)
    show(options, result, lambda console: print_calibration(console, result, project.config))
    return 0 if result.calibrated else 1
