from baremo.app.workspace import Workspace

from .support.decorators import FlowResult, flow


@flow("calibrate")
def calibrate(project: str, file: str | None = None) -> FlowResult:
    """Measure the judge against the labels."""
    result = Workspace.open(project).calibration.calibrate(file=file)
    return FlowResult("Calibrated" if result.calibrated else "Uncalibrated", value=result)
