from baremo.app.workspace import Workspace
from baremo.config.project import Project


def ready_store(project: Project) -> None:
    Workspace(project).ready()
