"""What differs from one provider to the next. No provider gets another's extra fields."""

from dataclasses import dataclass, field
from typing import Literal

from baremo.config.judge import Provider
from baremo.formats.json_values import JsonObject

JsonMode = Literal["schema", "object"]


@dataclass(frozen=True, slots=True)
class Dialect:
    """A provider's defaults and quirks. `json_modes` ask for JSON, the strictest first."""

    title: str
    base_url: str | None = None
    model: str | None = None
    needs_model: bool = True
    key_variable: str | None = None
    needs_key: bool = True
    key_header: str = "Authorization"
    protocol: Literal["openai", "anthropic", "converse"] = "openai"
    limit_field: str = "max_tokens"
    json_modes: tuple[JsonMode, ...] = ("schema", "object")
    thinking_off: JsonObject = field(default_factory=dict)
    # A judge's thinking is part of what was calibrated.
    judge_keeps_thinking: bool = False
    wants_reasoning_back: bool = False
    has_responses: bool = False
    takes_temperature: bool = True
    takes_temperature_thinking: bool = True
    # A limit counts hidden reasoning too, and must fit the context of a self-hosted model.
    judge_tokens: int = 8192
    # OpenAI's newer models answer a limit of a token or two with an error.
    fewest_tokens: int = 1
    cuts_long_prompts: bool = False


_NO_REASONING = {"reasoning_effort": "none"}
_NO_THINKING = {"thinking": {"type": "disabled"}}

DIALECTS: dict[Provider, Dialect] = {
    "deepseek": Dialect(
        "DeepSeek",
        base_url="https://api.deepseek.com",
        model="deepseek-flash",
        key_variable="DEEPSEEK_API_KEY",
        json_modes=("object",),
        thinking_off=_NO_THINKING,
        wants_reasoning_back=True,
    ),
    "openai": Dialect(
        "OpenAI",
        base_url="https://api.openai.com/v1",
        model="gpt-6-luna",
        key_variable="OPENAI_API_KEY",
        fewest_tokens=16,
        has_responses=True,
        limit_field="max_completion_tokens",
        thinking_off=_NO_REASONING,
        takes_temperature_thinking=False,
    ),
    "azure": Dialect(
        "Azure OpenAI",
        key_variable="AZURE_OPENAI_API_KEY",
        key_header="api-key",
        fewest_tokens=16,
        has_responses=True,
        limit_field="max_completion_tokens",
        thinking_off=_NO_REASONING,
        takes_temperature_thinking=False,
    ),
    "anthropic": Dialect(
        "Anthropic",
        base_url="https://api.anthropic.com",
        model="claude-haiku-5-5",
        key_variable="ANTHROPIC_API_KEY",
        key_header="x-api-key",
        protocol="anthropic",
        json_modes=("schema",),
        thinking_off=_NO_THINKING,
        judge_keeps_thinking=True,
        takes_temperature=False,
        takes_temperature_thinking=False,
    ),
    "gemini": Dialect(
        "Gemini",
        base_url="https://generativelanguage.googleapis.com/v1beta/openai",
        model="gemini-3.8-flash",
        key_variable="GEMINI_API_KEY",
        json_modes=("object",),
    ),
    "bedrock": Dialect(
        "Bedrock",
        key_variable="AWS_BEARER_TOKEN_BEDROCK",
        protocol="converse",
        limit_field="maxTokens",
        json_modes=("schema",),
        judge_tokens=4096,
    ),
    "ollama": Dialect(
        "Ollama",
        base_url="http://localhost:11434/v1",
        key_variable="OLLAMA_API_KEY",
        needs_key=False,
        thinking_off=_NO_REASONING,
        judge_tokens=2048,
        cuts_long_prompts=True,
    ),
    "compatible": Dialect(
        "The model's server", needs_model=False, needs_key=False, judge_tokens=2048
    ),
}
