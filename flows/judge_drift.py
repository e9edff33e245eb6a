from baremo.app.calibrate import check_drift
from baremo.app.notify import tell
from baremo.config.project import load_project

from .support.frame import Ending, baremo_flow


@baremo_flow("judge-drift")
def judge_drift(project: str) -> Ending:
    """Repeat the calibration, and withdraw it if the judge no longer agrees with the labels."""
    loaded = load_project(project)
    check = check_drift(loaded)
    if check.withdrawn:
        news = f"the judge has drifted on {', '.join(check.withdrawn)}: calibration withdrawn."
        tell(loaded, news)
        return Ending(check, "Drifted", news.capitalize())
    if check.unchecked:
        return Ending(check, "Unchecked", "The judge's scores were missing, so nothing changed.")
    if check.renewed:
        return Ending(check, message=f"Still calibrated on {', '.join(check.renewed)}.")
    return Ending(check, "Skipped", "There is no calibration to repeat.")
