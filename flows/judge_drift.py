"""The judge-drift flow: read labels -> judge labels -> record calibration, and warn of drift."""

from baremo.app.calibration import CalibrationJob, DriftCheck
from baremo.app.labelled import LabelsRead
from baremo.app.workspace import Workspace

from .calibrate import judge_labels
from .support.decorators import FlowResult, flow, task
from .support.tasks import notify


@flow("judge-drift")
def judge_drift(project: str) -> FlowResult:
    """Repeat the calibration, and withdraw it if the judge no longer agrees with the labels."""
    workspace = Workspace.open(project)
    job = CalibrationJob(workspace)
    labels = read_labels(job)
    if not labels.metrics:
        return FlowResult("Skipped", "There is no calibration to repeat.")
    judged = judge_labels(job, labels)
    check = record(job, wait_for=[judged])
    if check.withdrawn:
        news = f"the judge has drifted on {', '.join(check.withdrawn)}: calibration withdrawn."
        notify(workspace, news, wait_for=[check])
        return FlowResult("Drifted", news.capitalize())
    if check.doubtful:
        news = (
            f"The judge may have drifted on {', '.join(check.doubtful)}: it differs on answers "
            "that were calibrated unmasked. `baremo calibrate FILE`, with their file, will tell."
        )
        notify(workspace, news, wait_for=[check])
        return FlowResult("Unchecked", news)
    if check.unchecked:
        return FlowResult("Unchecked", "The judge's scores were missing, so nothing changed.")
    return FlowResult(message=f"Still calibrated on {', '.join(check.renewed)}.")


@task("read labels")
def read_labels(job: CalibrationJob) -> LabelsRead:
    return job.read_calibrated_labels()


@task("record calibration")
def record(job: CalibrationJob) -> DriftCheck:
    return job.record_drift()
