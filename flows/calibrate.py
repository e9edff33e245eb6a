from baremo.app import calibrate as pipeline
from baremo.config.project import load_project

from .support.frame import Ending, baremo_flow


@baremo_flow("calibrate")
def calibrate(project: str, file: str | None = None) -> Ending:
    """Measure the judge against the labels."""
    result = pipeline.calibrate(load_project(project), file=file)
    return Ending(result, "Calibrated" if result.calibrated else "Uncalibrated")
