"""The [privacy] table: what is masked, what is allowed, and how long data is kept."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from baremo.config.types import Count, Section, Texts
from baremo.domain.personal import Kind

_KIND = re.compile(r"[A-Z]+(?:_[A-Z]+)*")


class PrivacyConfig(Section):
    allow: Texts = ()
    names: Literal["model", "rules"] = "model"
    patterns: dict[str, str] = Field(default_factory=dict)
    test_values: dict[str, Texts] = Field(default_factory=dict)
    retention_days: Count | None = None

    @field_validator("patterns", "test_values")
    @classmethod
    def _by_kind(cls, table: dict[str, Any]) -> dict[str, Any]:
        for kind in table:
            if not _KIND.fullmatch(kind.upper()):
                raise ValueError(f"`{kind}` names a placeholder, so it takes only A to Z and _")
        return {kind.upper(): value for kind, value in table.items()}

    @field_validator("patterns")
    @classmethod
    def _compilable(cls, patterns: dict[str, str]) -> dict[str, str]:
        for kind, pattern in patterns.items():
            try:
                compiled = linear_pattern(pattern)
            except ValueError as error:
                raise ValueError(f"{kind} is not an RE2 expression: {error}") from None
            if compiled.fullmatch(""):
                raise ValueError(f"{kind} matches an empty text")
        return patterns

    @model_validator(mode="after")
    def _test_values_of_known_kinds(self) -> Self:
        if unknown := [kind for kind in self.test_values if kind not in self.kinds]:
            raise ValueError(f"test_values has {unknown[0]}; the kinds are {', '.join(self.kinds)}")
        return self

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*(kind.value for kind in Kind), *self.patterns]))


def linear_pattern(pattern: str) -> Any:
    """A user's pattern, compiled by an engine that cannot backtrack."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0]
        raise ValueError(cause.decode() if isinstance(cause, bytes) else cause) from None
