"""Which of the selected metrics is labelled and calibrated."""

from collections.abc import Sequence

from baremo.domain.errors import ConfigError
from baremo.domain.metrics import G_EVAL, RUBRIC, Metric


def gating_metrics(selected: Sequence[Metric]) -> list[Metric]:
    """Those that Go needs calibrated: the rubric, else G-Eval, else all."""
    if not selected:
        raise ConfigError(
            "baremo.toml has no rubric and no metric, so the judge scores nothing.",
            "Add a [rubric] or a [metrics] table.",
        )
    first = [metric for name in (RUBRIC, G_EVAL) for metric in selected if metric.name == name]
    return first[:1] or list(selected)


def metric_to_label(selected: Sequence[Metric], name: str | None) -> Metric:
    default = gating_metrics(selected)[0]
    for metric in selected:
        if metric.name == (name or default.name):
            return metric
    raise ConfigError(
        f"'{name}' is not selected in baremo.toml.",
        f"Choose --metric from: {', '.join(metric.name for metric in selected)}.",
    )
