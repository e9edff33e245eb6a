"""The eval-on-change flow: plan, check for changes, and go on as the eval flow does."""

from baremo.app.runs.evaluation import Evaluation
from baremo.app.runs.identity import tracks_something
from baremo.app.runs.plan import RunOptions
from baremo.app.workspace import Workspace

from .eval import plan, run_planned
from .support.decorators import FlowResult, flow, task


@flow("eval-on-change")
def eval_on_change(project: str) -> FlowResult:
    """Run the eval if the prompt, model, documents, tools, set, config or calibration changed."""
    workspace = Workspace.open(project)
    if not tracks_something(workspace.project):
        return FlowResult("Skipped", "Nothing is under [target.tracks], so no change can be seen.")
    with Evaluation(workspace, RunOptions(if_changed=True)) as evaluation:
        planned = plan(evaluation)
        if run_id := find_unchanged_inconclusive(evaluation, wait_for=[planned]):
            message = f"Nothing has changed since run {run_id}, an Inconclusive."
            return FlowResult("Skipped", message)
        return run_planned(workspace, evaluation, planned)


@task("look for an unchanged Inconclusive")
def find_unchanged_inconclusive(evaluation: Evaluation) -> str | None:
    """The id of an Inconclusive that this run would only repeat, every half hour and at a cost."""
    return evaluation.unchanged_inconclusive()
