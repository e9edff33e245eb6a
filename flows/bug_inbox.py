from baremo.app.notify import tell
from baremo.app.workspace import Workspace
from baremo.config.project import load_project
from baremo.domain.text import counted

from .support.decorators import FlowResult, flow


@flow("bug-inbox")
def bug_inbox(project: str, paths: tuple[str, ...] = ()) -> FlowResult:
    """Make a regression case of each bug in these files, or else in the inbox folder."""
    loaded = load_project(project)
    result = Workspace(loaded).bugs.add(paths=paths)
    if not result.waiting:
        return FlowResult(value=result)
    news = (
        f"{counted(result.waiting, 'bug waits', 'bugs wait')} outside the set, since masking may "
        "have left no point. See `baremo cases review`."
    )
    if not paths:
        tell(loaded, news)
    return FlowResult(message=news, value=result)
