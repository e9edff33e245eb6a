"""What each mark means to whoever labels."""

from baremo.domain.metrics import Metric


def meanings(metric: Metric) -> dict[int, str]:
    """The best mark first."""
    if metric.levels:
        return {level.score: level.means for level in metric.levels}
    passes_if = metric.criteria or metric.definition.passes_if
    return {1: f"Pass: {passes_if}", 0: "Fail"}


def wording(metric: Metric) -> dict[str, str]:
    """What a label is given under."""
    examples = {f"example {level.score}": level.example for level in metric.levels}
    return {str(mark): means for mark, means in meanings(metric).items()} | examples


def label_name(mark: int, levels: int) -> str:
    return ("fail", "pass")[mark] if levels == 2 else str(mark)
