from baremo.app.notify import tell
from baremo.app.workspace import Workspace
from baremo.config.project import load_project

from .support.decorators import FlowResult, flow


@flow("judge-drift")
def judge_drift(project: str) -> FlowResult:
    """Repeat the calibration, and withdraw it if the judge no longer agrees with the labels."""
    loaded = load_project(project)
    check = Workspace(loaded).calibration.check_drift()
    if check.withdrawn:
        news = f"the judge has drifted on {', '.join(check.withdrawn)}: calibration withdrawn."
        tell(loaded, news)
        return FlowResult("Drifted", news.capitalize(), value=check)
    if check.unchecked:
        return FlowResult(
            "Unchecked", "The judge's scores were missing, so nothing changed.", value=check
        )
    if check.renewed:
        return FlowResult(message=f"Still calibrated on {', '.join(check.renewed)}.", value=check)
    return FlowResult("Skipped", "There is no calibration to repeat.", value=check)
