from typing import Literal

from baremo.config.section import Section

Provider = Literal["deepseek", "openai", "azure", "anthropic", "gemini", "ollama", "compatible"]


class ChatModelConfig(Section):
    """What a judge and a `chat` target have in common."""

    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None


class JudgeConfig(ChatModelConfig):
    provider: Provider | Literal["local"] = "deepseek"
    external: bool | None = None
    require_calibration: bool = True
    instructions: str | None = None

    @property
    def is_external(self) -> bool:
        return self.provider != "local" if self.external is None else self.external
