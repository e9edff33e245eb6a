from baremo.app.notify import news_of_run, tell
from baremo.app.runs.run import RunResult, run
from baremo.app.workspace import Workspace
from baremo.config.project import Project, load_project
from baremo.domain.progress import stage
from baremo.domain.runs import Run

from .support.artifacts import show_run
from .support.decorators import FlowResult, flow
from .trends import show_trend


@flow("eval")
def eval(
    project: str,
    cases: tuple[str, ...] = (),
    tags: tuple[str, ...] = (),
    repeats: int | None = None,
    baseline: str | None = None,
    resume: bool = False,
    if_changed: bool = False,
    accept_set_change: bool = False,
) -> FlowResult:
    """Ask the target, score its answers and give the verdict."""
    loaded = load_project(project)
    result = run(
        loaded,
        cases=cases,
        tags=tags,
        repeats=repeats,
        baseline=baseline,
        resume=resume,
        if_changed=if_changed,
        accept_set_change=accept_set_change,
    )
    return announced(loaded, result)


def announced(project: Project, result: RunResult) -> FlowResult:
    outcome = result.run.outcome
    message = " ".join(reason.text for reason in outcome.reasons)
    if result.reused:
        message = f"Nothing has changed since run {result.run.run_id}. {message}"
    else:
        stage("announce", lambda: _announce(project, result.run))
        show_trend(Workspace(project), Workspace(project).trends.over_time())
    return FlowResult(
        outcome.verdict.label if outcome.verdict else "Stopped", message, value=result
    )


def _announce(project: Project, run: Run) -> None:
    show_run(project, run)
    if project.config.notify.webhook:
        for news in news_of_run(project, run):
            tell(project, news)
