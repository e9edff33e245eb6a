from collections.abc import Sequence

from baremo.app.logs import ingest as pipeline
from baremo.config.project import Project, load_project
from baremo.domain.text import counted
from baremo.stages.ingest.report import IngestResult
from baremo.stages.ingest.validation import BatchRefused

from .support.artifacts import show_validation
from .support.cluster import spread_for
from .support.decorators import FlowResult, flow
from .support.errors import MaskedError


@flow("ingest")
def ingest(project: str, paths: tuple[str, ...] = ()) -> FlowResult:
    """Read logs into anonymized, validated questions."""
    result = ingest_and_show(load_project(project), paths)
    return ended(result)


def ingest_and_show(project: Project, paths: Sequence[str] = ()) -> IngestResult:
    try:
        result = pipeline.ingest(project, paths=paths, spread=spread_for(project))
    except MaskedError as fault:
        if isinstance(fault.original, BatchRefused):
            show_validation(project, fault.original.expectations)
        raise
    if result.expectations:
        show_validation(project, result.expectations)
    return result


def ended(result: IngestResult) -> FlowResult:
    counts = [
        counted(result.questions, "new question"),
        counted(result.malformed, "malformed line"),
        counted(result.unreadable, "unreadable file"),
    ]
    return FlowResult(
        "Failed" if result.unreadable else "Completed", f"{', '.join(counts)}.", value=result
    )
