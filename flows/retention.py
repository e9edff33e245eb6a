from baremo.app.forget import retain
from baremo.config.project import load_project

from .support.frame import Ending, baremo_flow


@baremo_flow("retention")
def retention(project: str) -> Ending:
    """Erase what is older than the retention setting, but no case of the set and no label."""
    loaded = load_project(project)
    if loaded.config.privacy.retention_days is None:
        return Ending(None, "Skipped", "No retention_days is set under [privacy].")
    return Ending(retain(loaded))
