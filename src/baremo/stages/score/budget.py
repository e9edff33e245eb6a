"""The limit on the requests and tokens that one start of a run may spend."""

from baremo.config.settings import BudgetConfig
from baremo.domain.answers import Usage
from baremo.domain.errors import Stopped
from baremo.net.client import requests_sent

_REMEDY = "Raise it under [budget], or spend it again with `baremo run --resume`."


class Budget:
    """Tokens are known only after a reply, so the calls in flight may pass that limit."""

    def __init__(self, limits: BudgetConfig) -> None:
        self._limits = limits
        self._sent_before = requests_sent()
        self._calls = 0
        self._tokens = 0

    def take_call(self) -> None:
        requests, tokens = self._limits.requests, self._limits.tokens
        # Retries and tool loops make several requests of one call; a command makes none.
        if requests and max(self._calls, requests_sent() - self._sent_before) >= requests:
            raise Stopped(f"The budget of {requests:,} requests is spent.", _REMEDY)
        if tokens and self._tokens >= tokens:
            raise Stopped(f"The budget of {tokens:,} tokens is spent.", _REMEDY)
        self._calls += 1

    def spend(self, usage: Usage) -> None:
        self._tokens += usage.input_tokens + usage.output_tokens
