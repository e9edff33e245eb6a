"""How answers are scored: [judge], [calibration], [rubric], [metrics] and [threshold]."""

import difflib
import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from baremo.config.connection import AuthConfig, ConnectionConfig
from baremo.config.types import Count, Number, Section, Share, Texts
from baremo.domain.metrics import BUILT_IN, CUSTOM, RUBRIC, Level, Metric, top_score
from baremo.domain.runs import DEFAULT_PASS_RATE

Provider = Literal[
    "deepseek", "openai", "azure", "anthropic", "gemini", "bedrock", "ollama", "compatible"
]
Price = Annotated[float, Number, Field(ge=0)]


class PricesConfig(Section):
    """Prices for a million tokens, in any one currency."""

    input: Price
    output: Price
    cached_input: Price | None = None


class ChatModelConfig(Section):
    """What a judge and a `chat` target have in common."""

    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    auth: AuthConfig | None = None
    temperature: Annotated[float, Number, Field(ge=0, le=2)] | None = None
    max_tokens: Count | None = None
    thinking: bool = False
    prices: PricesConfig | None = None
    whole_endings: Texts = ()

    @field_validator("api_key_env")
    @classmethod
    def _is_variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise ValueError("it takes the bare name of a variable, such as MY_KEY, not the key")
        return name

    @model_validator(mode="after")
    def _one_credential(self) -> Self:
        if self.auth and self.api_key_env:
            raise ValueError("the token of auth is sent in place of a key, so take api_key_env out")
        return self


class JudgeConfig(ChatModelConfig, ConnectionConfig):
    provider: Provider | Literal["local"] = "deepseek"
    external: bool | None = None
    require_calibration: bool = True
    instructions: str | None = None

    @property
    def is_external(self) -> bool:
        return self.provider != "local" if self.external is None else self.external


class CalibrationConfig(Section):
    """What a judge must reach against the labels, and for how long that holds."""

    min_labels: Count = 10
    min_worst: Count = 3
    min_best: Count = 3
    min_agreement: Share = 0.8
    min_kappa: Share = 0.6
    max_forgiven: Share = 0.2
    max_age_days: Count = 90


NonBlank = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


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

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, value: Any) -> Any:
        if value is True:
            return {}
        return value if isinstance(value, dict) else {"threshold": value}

    def metric(self, name: str) -> Metric:
        default = BUILT_IN.get(name, CUSTOM).threshold
        return Metric(name, default if self.threshold is None else self.threshold, self.criteria)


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
        if name not in BUILT_IN and metric.criteria is None:
            near = difflib.get_close_matches(name, BUILT_IN, n=1)
            hint = f"did you mean '{near[0]}'? A" if near else "a"
            raise ValueError(f"'{name}' is not a built-in metric; {hint} custom one needs criteria")
