"""Which metric is labelled, and what each label on it means."""

from collections.abc import Sequence

from baremo.domain.errors import ConfigError
from baremo.domain.metrics import Metric, needing_calibration


def gating_metrics(selected: Sequence[Metric]) -> list[Metric]:
    """The metrics that must be calibrated for a Go."""
    if not selected:
        raise ConfigError(
            "baremo.toml has no rubric and no metric that a judge scores.",
            "Add a [rubric] or such a metric. What code decides needs no calibration.",
        )
    return needing_calibration(selected)


def metric_to_label(selected: Sequence[Metric], name: str | None) -> Metric:
    default = gating_metrics(selected)[0]
    for metric in selected:
        if metric.name == (name or default.name):
            return metric
    raise ConfigError(
        f"'{name}' is not selected in baremo.toml for the judge to score.",
        f"Choose --metric from: {', '.join(metric.name for metric in selected)}.",
    )


def meanings(metric: Metric) -> dict[int, str]:
    """What each label means, the best first."""
    if metric.levels:
        return {level.score: level.means for level in metric.levels}
    passes_if = metric.criteria or metric.definition.passes_if
    return {1: f"Pass: {passes_if}", 0: "Fail"}


def wording(metric: Metric) -> dict[str, str]:
    """The texts of the scale, kept with each label so that a rewording can be noticed."""
    examples = {f"example {level.score}": level.example for level in metric.levels}
    return {str(level): means for level, means in meanings(metric).items()} | examples


def label_name(level: int, levels: int) -> str:
    return ("fail", "pass")[level] if levels == 2 else str(level)
