"""The rescore flow: load run -> score -> decide -> store -> show verdict."""

from baremo.app.runs.rescore import Rescoring
from baremo.app.runs.summary import Answered, Planned, RunSummary
from baremo.app.workspace import Workspace
from baremo.domain.text import counted

from .eval import describe, show_verdict
from .support.decorators import FlowResult, flow, task
from .support.ui import log


@flow("rescore")
def rescore(project: str, run: str) -> FlowResult:
    """Judge a run's answers again, with today's judge and rubric."""
    workspace = Workspace.open(project)
    rescoring = Rescoring(workspace)
    planned = load_run(rescoring, run)
    scored = score(rescoring, planned)
    summary = decide(rescoring, scored)
    run_id = store(rescoring, summary)
    show_verdict(workspace, summary, wait_for=[run_id])
    return FlowResult(summary.label, describe(summary), rescoring.result)


@task("load run")
def load_run(rescoring: Rescoring, run: str) -> Planned:
    return rescoring.load(run)


@task("score")
def score(rescoring: Rescoring, planned: Planned) -> Answered:
    scored = rescoring.score()
    log(f"{counted(planned.answers, 'answer')} got {counted(scored.scores, 'score')}.")
    return scored


@task("decide")
def decide(rescoring: Rescoring, scored: Answered) -> RunSummary:
    rescoring.decide()
    summary = RunSummary.of(rescoring.result)
    log(f"Run {scored.run_id} is {summary.label}.")
    return summary


@task("store")
def store(rescoring: Rescoring, summary: RunSummary) -> str:
    rescoring.save()
    return summary.run_id
