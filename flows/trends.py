from baremo.app import trends as pipeline
from baremo.app.notify import tell
from baremo.config.project import load_project

from .support.artifacts import show_trend
from .support.frame import Ending, baremo_flow


@baremo_flow("trends")
def trends(
    project: str, branch: str | None = None, all_branches: bool = False, last: int | None = None
) -> Ending:
    """Show the history, and look for slow drift that no single comparison shows."""
    loaded = load_project(project)
    found = pipeline.trends(loaded, branch=branch, all_branches=all_branches, last=last)
    show_trend(loaded, found)
    if found.drift is None:
        return Ending(found)
    news = f"a slow regression: down {found.drift.fall:.2f} over {found.drift.runs} runs."
    tell(loaded, news)
    return Ending(found, "Drifting", news.capitalize())
