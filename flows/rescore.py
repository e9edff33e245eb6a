from baremo.app import rescore as pipeline
from baremo.config.project import load_project

from .support.artifacts import show_run
from .support.frame import Ending, baremo_flow


@baremo_flow("rescore")
def rescore(project: str, run: str) -> Ending:
    """Judge a run's answers again, with today's judge and rubric."""
    loaded = load_project(project)
    again = pipeline.rescore(loaded, run=run)
    show_run(loaded, again)
    return Ending(again, again.outcome.verdict.label if again.outcome.verdict else "Stopped")
