from baremo.app.workspace import Workspace
from baremo.config.project import load_project

from .support.decorators import FlowResult, flow


@flow("retention")
def retention(project: str) -> FlowResult:
    """Erase what is older than the retention setting, but no case of the set and no label."""
    loaded = load_project(project)
    if loaded.config.privacy.retention_days is None:
        return FlowResult("Skipped", "No retention_days is set under [privacy].")
    return FlowResult(value=Workspace(loaded).erasure.retain())
