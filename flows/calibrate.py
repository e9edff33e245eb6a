from baremo.app import calibrate as pipeline
from baremo.config.project import load_project

from .support.decorators import FlowResult, flow


@flow("calibrate")
def calibrate(project: str, file: str | None = None) -> FlowResult:
    """Measure the judge against the labels."""
    result = pipeline.calibrate(load_project(project), file=file)
    return FlowResult("Calibrated" if result.calibrated else "Uncalibrated", value=result)
