from baremo.config.project import load_project
from baremo.pipeline.bug import add_bugs

from .support.frame import Ending, baremo_flow


@baremo_flow("bug-inbox")
def bug_inbox(project: str, paths: tuple[str, ...] = ()) -> Ending:
    """Make a regression case of each bug in these files, or else in the inbox folder."""
    return Ending(add_bugs(load_project(project), paths=paths))
