from collections.abc import Sequence
from dataclasses import dataclass

RUBRIC = "rubric"
G_EVAL = "g_eval"
FAITHFULNESS = "faithfulness"
ANSWER_RELEVANCY = "answer_relevancy"
HALLUCINATION = "hallucination"
BIAS = "bias"

DEFAULT_THRESHOLDS = {
    G_EVAL: 0.70,
    FAITHFULNESS: 0.80,
    ANSWER_RELEVANCY: 0.70,
    HALLUCINATION: 0.85,
    BIAS: 0.90,
}


@dataclass(frozen=True, slots=True)
class Level:
    score: int
    means: str
    example: str


@dataclass(frozen=True, slots=True)
class Metric:
    """Something that a judge scores. The rubric is the one with `levels` (2, 1 and 0)."""

    name: str
    threshold: float
    criteria: str | None = None
    levels: tuple[Level, ...] = ()

    @property
    def best(self) -> int:
        return top_score(self.name)


def top_score(metric: str) -> int:
    """The top of a metric's scale. Every scale starts at 0."""
    return 2 if metric == RUBRIC else 1


def top_of_figure(figure: str) -> int:
    """The top of the scale of a run's figure: `mean`, `overall`, `pass_rate` or a metric."""
    return top_score(RUBRIC if figure == "mean" else figure)


def needing_calibration(selected: Sequence[Metric]) -> list[Metric]:
    """For a Go: the rubric; without one, G-Eval; without that, every metric."""
    first = [metric for name in (RUBRIC, G_EVAL) for metric in selected if metric.name == name]
    return first[:1] or list(selected)
