"""The retention flow: erase what has passed its age."""

from baremo.app.workspace import Workspace
from baremo.domain.text import counted

from .support.decorators import FlowResult, flow, task


@flow("retention")
def retention(project: str) -> FlowResult:
    """Erase what is older than the retention setting, but no case of the set and no label."""
    workspace = Workspace.open(project)
    if workspace.project.config.privacy.retention_days is None:
        return FlowResult("Skipped", "No retention_days is set under [privacy].")
    counts = [counted(count, what) for what, count in erase(workspace).items() if count]
    return FlowResult(message=f"Erased {', '.join(counts) or 'nothing'}.")


@task("erase")
def erase(workspace: Workspace) -> dict[str, int]:
    erased = workspace.erasure.retain()
    answers = erased.answers + erased.unfinished_answers
    return {"logged question": erased.asked, "case": erased.cases, "answer": answers}
