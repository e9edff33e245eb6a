from baremo.app.notify import news_of_logs, tell
from baremo.app.sample import sample
from baremo.config.project import load_project

from .ingest import ended, ingest_and_show
from .support.decorators import FlowResult, flow


@flow("ingest-and-sample")
def ingest_and_sample(project: str) -> FlowResult:
    """Read what is new in the configured logs, and pick candidates from it."""
    loaded = load_project(project)
    if not loaded.config.ingest.logs:
        return FlowResult("Skipped", "No `logs` are named under [ingest].")
    result = ingest_and_show(loaded)
    if result.questions:
        sample(loaded)
    else:
        for news in news_of_logs(loaded):
            tell(loaded, news)
    return ended(result)
