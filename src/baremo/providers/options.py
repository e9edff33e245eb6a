"""Request fields that baremo adds of its own accord, and gives up when a server names them.

Which of them a model takes changes from release to release, so the server is believed over a list.
"""

import re
from dataclasses import dataclass, replace

from baremo.config.judge import ChatModelConfig
from baremo.formats.json_values import JsonObject
from baremo.providers.catalog import Dialect, JsonMode

_ALWAYS_REASONS = re.compile(r"gpt-6[.\d]*-astra|gpt-6\.[12]-sol")
_ABOUT_JSON = re.compile(
    r"response_format|json_schema|json_object|output_?config|json mode|structured output"
)
_ABOUT_THINKING = re.compile(r"reasoning[_. ]effort|thinking")
_FOR_RESPONSES = re.compile(r"/responses|responses api|function tools with reasoning")
_BETWEEN_TOOLS = {"thinking": {"type": "between_tools"}}
_FEW_TOKENS = 512
_LONG_REPLIES_TO_LEARN = 3
_TOLERABLE_SHARE = 0.2
_OTHER_LIMIT = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


@dataclass(frozen=True, slots=True)
class RequestOptions:
    """`json_modes` are the ways still left to ask for JSON, the strictest first."""

    json_modes: tuple[JsonMode, ...]
    thinking_off: JsonObject
    temperature: float | None
    limit_field: str
    # What the user wrote is never given up.
    temperature_is_ours: bool
    # Whether tools go to the Responses API. None until there is a reason for or against.
    responses: bool | None
    # With tools and thinking, DeepSeek refuses an earlier turn that has no `reasoning_content`.
    reasoning_back: bool

    @classmethod
    def of(cls, dialect: Dialect, config: ChatModelConfig, *, judging: bool) -> "RequestOptions":
        thinks = config.thinking or bool(_ALWAYS_REASONS.search(config.model or ""))
        left_on = thinks or (judging and dialect.judge_keeps_thinking)
        ours = config.temperature is None
        taken = dialect.takes_temperature_thinking if thinks else dialect.takes_temperature
        return cls(
            json_modes=dialect.json_modes,
            thinking_off={} if left_on else dialect.thinking_off,
            temperature=0 if judging and ours and taken else config.temperature,
            limit_field=dialect.limit_field,
            temperature_is_ours=ours,
            responses=True if thinks and dialect.has_responses else None,
            reasoning_back=thinks and dialect.wants_reasoning_back,
        )

    def fields(self, limit: int | None) -> JsonObject:
        chosen = {"temperature": self.temperature, self.limit_field: limit}
        return self.thinking_off | {k: value for k, value in chosen.items() if value is not None}

    def amended(
        self, complaint: str, dialect: Dialect, *, asked_json: bool
    ) -> "RequestOptions | None":
        """These options with the change that the complaint calls for, if it calls for one."""
        if asked_json and self.json_modes and _ABOUT_JSON.search(complaint):
            return replace(self, json_modes=self.json_modes[1:])
        if self.thinking_off and _ABOUT_THINKING.search(complaint):
            # Some of Anthropic's models name this as their way to turn thinking off.
            other = "between_tools" in complaint and self.thinking_off != _BETWEEN_TOOLS
            return replace(self, thinking_off=_BETWEEN_TOOLS if other else {})
        if dialect.protocol == "openai":
            if self.responses is None and _FOR_RESPONSES.search(complaint):
                return replace(self, responses=True)
            if self.responses and "encrypted content is not supported" in complaint:
                return replace(self, responses=False)  # the model does not reason
            if not self.reasoning_back and "reasoning_content" in complaint:
                return replace(self, reasoning_back=True)
        if self.temperature_is_ours and self.temperature is not None and "temperature" in complaint:
            return replace(self, temperature=None)
        unswapped = self.limit_field == dialect.limit_field and self.limit_field in _OTHER_LIMIT
        if unswapped and "max_completion_tokens" in complaint and "support" in complaint:
            return replace(self, limit_field=_OTHER_LIMIT[self.limit_field])
        return None


class TokenLimit:
    """A judge's token limit, where the config has none.

    OpenAI, Azure and Bedrock count the whole limit against the rate limit, used or not. So it
    starts low, until so many replies need `most` that asking twice costs more.
    """

    def __init__(self, most: int) -> None:
        self.most = most
        self._replies = 0
        self._long = 0

    @property
    def first(self) -> int:
        often = self._long > _TOLERABLE_SHARE * self._replies
        return self.most if often and self._long >= _LONG_REPLIES_TO_LEARN else _FEW_TOKENS

    def note(self, output_tokens: int) -> None:
        """Record the length of a usable reply."""
        self._replies += 1
        self._long += output_tokens > _FEW_TOKENS
