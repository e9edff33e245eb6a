"""Which of the selected metrics is labelled and calibrated."""

from collections.abc import Sequence

from baremo.domain.errors import ConfigError
from baremo.domain.metrics import Metric, needing_calibration


def gating_metrics(selected: Sequence[Metric]) -> list[Metric]:
    if not selected:
        raise ConfigError(
            "baremo.toml has no rubric and no metric, so the judge scores nothing.",
            "Add a [rubric] or a [metrics] table.",
        )
    return needing_calibration(selected)


def metric_to_label(selected: Sequence[Metric], name: str | None) -> Metric:
    default = gating_metrics(selected)[0]
    for metric in selected:
        if metric.name == (name or default.name):
            return metric
    raise ConfigError(
        f"'{name}' is not selected in baremo.toml.",
        f"Choose --metric from: {', '.join(metric.name for metric in selected)}.",
    )
