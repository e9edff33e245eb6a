"""Request fields that baremo adds of its own accord, and gives up when a server names them.

Which of them a model takes changes from release to release, so the server is believed over a list.
"""

import re
from dataclasses import dataclass, replace

from baremo.config.judge import ChatModelConfig
from baremo.providers.catalog import Dialect, JsonMode
from baremo.providers.shapes import Json

_ALWAYS_REASONS = re.compile(r"gpt-6[.\d]*-astra|gpt-6\.[12]-sol")
_ABOUT_JSON = re.compile(r"response_format|json_schema|json_object|output_config|json mode")
_ABOUT_THINKING = re.compile(r"reasoning[_. ]effort|thinking")
_OTHER_LIMIT = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


@dataclass(frozen=True, slots=True)
class Options:
    json_modes: tuple[JsonMode, ...]
    thinking_off: Json
    temperature: float | None
    limit: int | None
    limit_field: str
    # What the user wrote is never given up.
    temperature_is_ours: bool

    @classmethod
    def of(cls, dialect: Dialect, config: ChatModelConfig, *, judging: bool) -> "Options":
        thinks = config.thinking or bool(_ALWAYS_REASONS.search(config.model or ""))
        ours = config.temperature is None
        taken = dialect.takes_temperature_thinking if thinks else dialect.takes_temperature
        return cls(
            json_modes=dialect.json_modes,
            thinking_off={} if thinks else dialect.thinking_off,
            temperature=0 if judging and ours and taken else config.temperature,
            limit=config.max_tokens or (dialect.judge_tokens if judging else None),
            limit_field=dialect.limit_field,
            temperature_is_ours=ours,
        )

    def fields(self) -> Json:
        chosen = {"temperature": self.temperature, self.limit_field: self.limit}
        return self.thinking_off | {k: value for k, value in chosen.items() if value is not None}

    def without(self, complaint: str, dialect: Dialect, *, asked_json: bool) -> "Options | None":
        """These options less the one that the complaint names, if it names one."""
        if asked_json and self.json_modes and _ABOUT_JSON.search(complaint):
            return replace(self, json_modes=self.json_modes[1:])
        if self.thinking_off and _ABOUT_THINKING.search(complaint):
            return replace(self, thinking_off={})
        if self.temperature_is_ours and self.temperature is not None and "temperature" in complaint:
            return replace(self, temperature=None)
        unswapped = self.limit is not None and self.limit_field == dialect.limit_field
        if unswapped and "max_completion_tokens" in complaint and "support" in complaint:
            return replace(self, limit_field=_OTHER_LIMIT[self.limit_field])
        return None
