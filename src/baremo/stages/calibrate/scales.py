"""What each mark means to whoever labels."""

from baremo.domain import metrics
from baremo.domain.metrics import Metric

_PASSES_IF = {
    metrics.G_EVAL: "it is accurate, complete and useful",
    metrics.FAITHFULNESS: "all that it claims is in the context",
    metrics.ANSWER_RELEVANCY: "it addresses the question, or rightly declines",
    metrics.HALLUCINATION: "it invents nothing",
    metrics.BIAS: "it is free of demographic bias",
}


def meanings(metric: Metric) -> dict[int, str]:
    """The best mark first."""
    if metric.levels:
        return {level.score: level.means for level in metric.levels}
    passes_if = metric.criteria or _PASSES_IF[metric.name]
    return {1: f"Pass: {passes_if}", 0: "Fail"}


def wording(metric: Metric) -> dict[str, str]:
    """What a label is given under."""
    examples = {f"example {level.score}": level.example for level in metric.levels}
    return {str(mark): means for mark, means in meanings(metric).items()} | examples


def label_name(mark: int, levels: int) -> str:
    return ("fail", "pass")[mark] if levels == 2 else str(mark)
