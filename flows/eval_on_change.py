from baremo.app.runs.run import run
from baremo.app.runs.unchanged import tracks_something, would_stay_inconclusive
from baremo.config.project import load_project

from .eval import announced
from .support.decorators import FlowResult, flow


@flow("eval-on-change")
def eval_on_change(project: str) -> FlowResult:
    """Run the eval if the prompt, model, documents, tools, set, config or calibration changed."""
    loaded = load_project(project)
    if not tracks_something(loaded):
        return FlowResult("Skipped", "Nothing is under [target.tracks], so no change can be seen.")
    if would_stay_inconclusive(loaded):
        return FlowResult("Skipped", "Nothing has changed since the last run, an Inconclusive.")
    return announced(loaded, run(loaded, if_changed=True))
