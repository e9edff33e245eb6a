"""The experiment flow: plan -> ask and score -> decide -> store -> show table."""

from baremo.app.runs.experiment import Experiment
from baremo.app.runs.summary import ExperimentSummary, Planned
from baremo.app.workspace import Workspace
from baremo.domain.text import counted

from .support.decorators import FlowResult, flow, task
from .support.ui import escape, log, publish, table


@flow("experiment")
def experiment(project: str, names: tuple[str, ...] = (), resume: bool = False) -> FlowResult:
    """Run the target and its variants on the set, and recommend one."""
    workspace = Workspace.open(project)
    with Experiment(workspace, names, resume=resume) as running:
        summary = decide(running, ask_and_score(running, plan(running)))
        show_table(workspace, summary, wait_for=[store(running, summary)])
    return FlowResult(summary.state, summary.recommendation, running.result)


@task("plan", retry=True)
def plan(running: Experiment) -> Planned:
    planned = running.plan()
    size = f"{counted(planned.cases, 'case')}, {counted(planned.answers, 'answer')} in all"
    log(f"{', '.join(running.names)}: {size}.")
    return planned


@task("ask and score")
def ask_and_score(running: Experiment, planned: Planned) -> bool:
    return running.ask_and_score()


@task("decide")
def decide(running: Experiment, reached_its_end: bool) -> ExperimentSummary:
    running.decide()
    return ExperimentSummary.of(running.result)


@task("store")
def store(running: Experiment, summary: ExperimentSummary) -> list[str]:
    return running.save()


@task("show table")
def show_table(workspace: Workspace, summary: ExperimentSummary) -> None:
    parts = ["# Experiment", escape(summary.recommendation), table(summary.columns, summary.rows)]
    publish(workspace, "experiment", "Experiment", "\n\n".join(filter(None, parts)))
