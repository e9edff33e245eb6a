"""What answers are scored on: [rubric], [metrics], [checks], [own_code] and [threshold]."""

import difflib
import re
from typing import Annotated, Any

from pydantic import Field, StringConstraints, model_validator

from baremo.config.types import Function, Number, Seconds, Section, Share
from baremo.domain.metrics import BUILT_IN, CUSTOM, RETRIEVAL, RUBRIC, Level, Metric, top_score
from baremo.domain.runs import DEFAULT_PASS_RATE

NonBlank = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
OWN_NAME = re.compile(r"[^\W\d_][\w-]{0,59}")


class OwnCodeConfig(Section):
    """How own checks and metrics run. The defaults are the target's `python`, and `timeout`."""

    python: str | None = None
    timeout: Seconds | None = None


class LevelConfig(Section):
    means: NonBlank
    example: NonBlank


class RubricConfig(Section):
    best: LevelConfig = Field(alias="2")
    middle: LevelConfig = Field(alias="1")
    worst: LevelConfig = Field(alias="0")

    def metric(self, threshold: float) -> Metric:
        levels = zip((2, 1, 0), (self.best, self.middle, self.worst), strict=True)
        return Metric(
            RUBRIC, threshold, levels=tuple(Level(n, at.means, at.example) for n, at in levels)
        )


class MetricConfig(Section):
    threshold: Share | None = None
    criteria: NonBlank | None = None
    python: Function | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, value: Any) -> Any:
        if value is True:
            return {}
        if isinstance(value, str) and ":" in value:
            return {"python": value}
        return value if isinstance(value, dict) else {"threshold": value}

    def metric(self, name: str) -> Metric:
        default = RETRIEVAL.get(name) or BUILT_IN.get(name, CUSTOM).threshold
        threshold = default if self.threshold is None else self.threshold
        by_code = name in RETRIEVAL or self.python is not None
        return Metric(name, threshold, self.criteria, by_code=by_code)


class ThresholdConfig(Section):
    mean: Annotated[float, Number, Field(ge=0, le=top_score(RUBRIC))] = 1.6
    pass_rate: Share = DEFAULT_PASS_RATE

    @property
    def written_pass_rate(self) -> float | None:
        return self.pass_rate if "pass_rate" in self.model_fields_set else None


def check_metric_names(metrics: dict[str, MetricConfig]) -> None:
    for name, metric in metrics.items():
        if name == RUBRIC:
            raise ValueError("'rubric' is not a metric; write it as the [rubric] table")
        if name in RETRIEVAL or metric.python:
            if metric.criteria:
                raise ValueError(f"'{name}' is decided by code, so it takes no criteria")
        elif name not in BUILT_IN and metric.criteria is None:
            near = difflib.get_close_matches(name, [*BUILT_IN, *RETRIEVAL], n=1)
            hint = f"did you mean '{near[0]}'? A" if near else "a"
            raise ValueError(
                f"'{name}' is not a built-in metric; {hint} custom one needs criteria or python"
            )
