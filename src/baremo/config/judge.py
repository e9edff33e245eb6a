"""The judge and what it must reach: [judge] and [calibration]."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from baremo.config.connection import AuthConfig, ConnectionConfig
from baremo.config.costs import PricesConfig
from baremo.config.types import Count, Number, Section, Share, Texts

Provider = Literal[
    "deepseek", "openai", "azure", "anthropic", "gemini", "bedrock", "ollama", "compatible"
]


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


class ModelConfig(ChatModelConfig, ConnectionConfig):
    """A model that baremo prompts: the judge, or the one that plays a user."""

    provider: Provider | Literal["local"] = "deepseek"
    external: bool | None = None
    instructions: str | None = None

    @property
    def is_external(self) -> bool:
        return self.provider != "local" if self.external is None else self.external


class JudgeConfig(ModelConfig):
    require_calibration: bool = True
    reuse_scores: bool = False
    scoring: Literal["text", "probabilities"] = "text"

    @model_validator(mode="after")
    def _can_give_probabilities(self) -> Self:
        if self.scoring == "text":
            return self
        if self.provider in ("local", "anthropic", "bedrock"):
            raise ValueError(
                f"the provider '{self.provider}' gives no token probabilities, so take scoring "
                "out, or choose one that does, such as 'ollama' or 'compatible'"
            )
        if self.thinking:
            raise ValueError(
                'scoring = "probabilities" reads the first token of the reply, so take thinking out'
            )
        return self


class CalibrationConfig(Section):
    """What a judge must reach against the labels, and for how long that holds."""

    min_labels: Count = 10
    min_worst: Count = 3
    min_best: Count = 3
    min_agreement: Share = 0.8
    min_kappa: Share = 0.6
    max_forgiven: Share = 0.2
    max_age_days: Count = 90
