"""The trends flow: read the history, show it, and warn of slow drift."""

from baremo.app.workspace import Workspace
from baremo.domain.text import counted
from baremo.domain.trends import Trends

from .support.decorators import FlowResult, flow, task
from .support.tasks import notify
from .support.ui import log, publish, table

_RUNS_SHOWN = 30


@flow("trends")
def trends(
    project: str, branch: str | None = None, all_branches: bool = False, last: int | None = None
) -> FlowResult:
    """Show the history, and look for slow drift that no single comparison shows."""
    workspace = Workspace.open(project)
    history = read_history(workspace, branch, all_branches, last)
    show_trend(workspace, history)
    if history.drift is None:
        return FlowResult(value=history)
    news = f"a slow regression: down {history.drift.fall:.2f} over {history.drift.runs} runs."
    notify(workspace, news, wait_for=[history])
    return FlowResult("Drifting", news.capitalize(), history)


@task("read history")
def read_history(
    workspace: Workspace,
    branch: str | None = None,
    all_branches: bool = False,
    last: int | None = None,
) -> Trends:
    """Each whole run's id and figures."""
    found = workspace.trends.over_time(branch=branch, all_branches=all_branches, last=last)
    log(f"The history has {counted(len(found.points), 'whole run')}.")
    return found


@task("show trend")
def show_trend(workspace: Workspace, history: Trends) -> None:
    columns = ["UTC", "verdict", history.figure, "95%", "fixed panel", "critical failed", "changed"]
    rows = [
        (
            f"{point.started_at:%Y-%m-%d %H:%M}",
            point.verdict,
            getattr(point, history.figure),
            point.interval and "{:.2f} to {:.2f}".format(*point.interval),
            point.panel,
            point.critical_failures,
            ", ".join(point.changed),
        )
        for point in reversed(history.points[-_RUNS_SHOWN:])
    ]
    drift = history.drift
    note = f"**Drift:** down {drift.fall:.2f} over {drift.runs} runs.\n\n" if drift else ""
    body = table(columns, rows) or "There is no run yet."
    publish(workspace, "trend", "The trend, newest first", f"# Trend\n\n{note}{body}")
