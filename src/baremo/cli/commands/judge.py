"""The command that calibrates the judge."""

from pathlib import Path

from baremo.app.workspace import Workspace
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Flag, Options
from baremo.cli.output import show
from baremo.cli.render.judge import print_calibration
from baremo.domain.errors import ConfigError


def calibrate(
    file: Path | None = None,
    /,
    *,
    improve: Flag = False,
    apply: Flag = False,
    options: Options = DEFAULTS,
) -> int:
    """
    Parameters
    ----------
    file
        A table or JSONL with input, answer and label. By default, the project's own labels.
    improve
        Propose instructions, examples or a cut-off that would make the judge agree.
    apply
        With --improve, keep the proposal in calibration.lessons.json.
    """
    if apply and not improve:
        raise ConfigError("--apply keeps what --improve proposes.", "Give both.")
    workspace = Workspace.open(options.project)
    path = str(file.absolute()) if file else None
    if improve:
        from baremo.cli.render.improvement import print_improvement  # slow to import

        improvement = launch(workspace.calibration.improve, file=path, apply=apply)
        show(options, improvement, print_improvement, improvement, file)
        return 0
    result = launch(workspace.calibration.calibrate, file=path)
    show(options, result, print_calibration, result, workspace.project.config)
    return 0 if result.calibrated else 1
