"""The improve-judge flow: read labels -> search for lessons -> apply lessons."""

from baremo.app.improvement import ImprovementJob, Searched
from baremo.app.labelled import LabelsRead
from baremo.app.workspace import Workspace
from baremo.domain.text import counted

from .support.decorators import FlowResult, flow, task
from .support.ui import log


@flow("improve-judge")
def improve_judge(project: str, file: str | None = None, apply: bool = False) -> FlowResult:
    """Propose what would make the judge agree with the labels, and with `apply`, keep it."""
    job = ImprovementJob(Workspace.open(project))
    labels = read_labels(job, file)
    searched = search(job, labels, reuse=apply)
    if not searched.gaining:
        return FlowResult("No gain", f"Nothing gained on {', '.join(labels.metrics)}.", job.result)
    if apply:
        apply_lessons(job, wait_for=[searched])
    state = "Applied" if apply else "Proposed"
    return FlowResult(state, f"{state} a lesson on {', '.join(searched.gaining)}.", job.result)


@task("read labels")
def read_labels(job: ImprovementJob, file: str | None) -> LabelsRead:
    return job.read_labels(file)


@task("search for lessons")
def search(job: ImprovementJob, labels: LabelsRead, reuse: bool) -> Searched:
    searched = job.search(reuse=reuse)
    log(f"On {', '.join(labels.metrics)}: {counted(searched.calls, 'call')} to the judge.")
    return searched


@task("apply lessons")
def apply_lessons(job: ImprovementJob) -> None:
    job.apply()
