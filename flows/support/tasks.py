"""Tasks that several flows end with."""

from baremo.app.workspace import Workspace

from .decorators import task


@task("notify")
def notify(workspace: Workspace, news: str) -> None:
    """Post to the project's webhook, if it has one."""
    workspace.notifications.post(news)
