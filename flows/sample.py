from baremo.app import sample as pipeline
from baremo.config.project import load_project

from .support.decorators import FlowResult, flow


@flow("sample")
def sample(project: str, n: int | None = None, accept: bool = False) -> FlowResult:
    """Pick common, varied questions that the set does not cover, as candidates."""
    return FlowResult(value=pipeline.sample(load_project(project), n=n, accept=accept))
