from baremo.app.runs import rescore as pipeline
from baremo.config.project import load_project

from .support.artifacts import show_run
from .support.decorators import FlowResult, flow


@flow("rescore")
def rescore(project: str, run: str) -> FlowResult:
    """Judge a run's answers again, with today's judge and rubric."""
    loaded = load_project(project)
    again = pipeline.rescore(loaded, run=run)
    show_run(loaded, again)
    return FlowResult(
        again.outcome.verdict.label if again.outcome.verdict else "Stopped", value=again
    )
