"""The probabilities of a reply's first token, which only some servers and models give."""

import math
import re

from baremo.domain.errors import ConfigError
from baremo.formats.json_values import JsonObject, as_list, as_object
from baremo.formats.paths import find
from baremo.net.response import Response
from baremo.providers.completion import Completion
from baremo.providers.faults import error_text

# The most that OpenAI, Ollama and vLLM allow.
REQUEST_FIELDS = {"logprobs": True, "top_logprobs": 20}

_OPENS_A_THOUGHT = re.compile(r"\s*(<\|?(think|channel)|\[think)", re.IGNORECASE)
_OR_SCORE_BY_TEXT = 'Or take scoring = "probabilities" out of [judge] in baremo.toml.'


def first_tokens(choice: JsonObject) -> tuple[tuple[str, float], ...]:
    """Each token that the reply could have begun with, and its probability."""
    listed = map(as_object, as_list(find(choice, "logprobs.content.0.top_logprobs")))
    pairs = ((each.get("token"), each.get("logprob")) for each in listed)
    return tuple(
        (token, math.exp(min(logprob, 0)))
        for token, logprob in pairs
        if isinstance(token, str) and isinstance(logprob, int | float)
    )


def check_accepted(response: Response, title: str) -> None:
    if response.status in (400, 403, 422, 501) and "logprob" in error_text(response):
        raise _none_given(f"{title} refuses to give token probabilities (HTTP {response.status}).")


def check_given(completion: Completion, title: str) -> None:
    """Raises ConfigError if the reply shows that no score can be read from this model."""
    likeliest, _ = max(completion.first_tokens, key=lambda pair: pair[1], default=("", 0))
    if completion.only_thought or _OPENS_A_THOUGHT.match(likeliest or completion.text):
        raise ConfigError(
            "The judge's model thinks before it answers, so its first token is not a score.",
            "Switch thinking off at the server (llama-server --reasoning off), or choose a model "
            f"that does not think. {_OR_SCORE_BY_TEXT}",
        )
    if completion.text and not completion.first_tokens:
        raise _none_given(f"{title} gave no token probabilities.")


def _none_given(cause: str) -> ConfigError:
    return ConfigError(
        cause,
        "Use a server that gives top_logprobs, such as llama-server, vLLM, or Ollama from "
        f"0.12.11. {_OR_SCORE_BY_TEXT}",
    )
