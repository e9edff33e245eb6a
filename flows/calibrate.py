"""The calibrate flow: read labels -> judge labels -> record calibration."""

from baremo.app.calibration import CalibrationJob, LabelsJudged
from baremo.app.labelled import LabelsRead
from baremo.app.workspace import Workspace
from baremo.domain.text import counted

from .support.decorators import FlowResult, flow, task
from .support.ui import log


@flow("calibrate")
def calibrate(project: str, file: str | None = None) -> FlowResult:
    """Measure the judge against the labels."""
    job = CalibrationJob(Workspace.open(project))
    labels = read_labels(job, file)
    judged = judge_labels(job, labels)
    failed = record(job, wait_for=[judged])
    if failed:
        return FlowResult("Uncalibrated", f"Not calibrated on {', '.join(failed)}.", job.result)
    return FlowResult("Calibrated", f"Calibrated on {', '.join(labels.metrics)}.", job.result)


@task("read labels")
def read_labels(job: CalibrationJob, file: str | None) -> LabelsRead:
    return job.read_labels(file)


@task("judge labels")
def judge_labels(job: CalibrationJob, labels: LabelsRead) -> LabelsJudged:
    judged = job.measure()
    counts = f"{counted(judged.labels, 'label')} scored, {judged.missing:,} missing"
    log(f"On {', '.join(labels.metrics)}: {counts}.")
    return judged


@task("record calibration")
def record(job: CalibrationJob) -> list[str]:
    """The metrics on which the judge did not pass."""
    return job.record()
