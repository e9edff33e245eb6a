from baremo.app import sample as pipeline
from baremo.config.project import load_project

from .support.frame import Ending, baremo_flow


@baremo_flow("sample")
def sample(project: str, n: int | None = None, accept: bool = False) -> Ending:
    """Pick common, varied questions that the set does not cover, as candidates."""
    return Ending(pipeline.sample(load_project(project), n=n, accept=accept))
