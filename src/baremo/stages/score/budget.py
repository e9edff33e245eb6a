"""The limit on the requests, tokens and money that one start of a run may spend."""

from baremo.config.costs import BudgetConfig
from baremo.config.settings import Config
from baremo.domain.answers import Usage
from baremo.domain.errors import ConfigError, Stopped
from baremo.domain.progress import notice
from baremo.net.client import requests_sent


class Budget:
    """Tokens and cost are known only after a reply, so the calls in flight may pass a limit."""

    def __init__(
        self, limits: BudgetConfig, currency: str | None = None, command: str = "baremo run"
    ) -> None:
        self._limits = limits
        self._currency = currency
        self._remedy = f"Raise it under [budget], or spend it again with `{command} --resume`."
        self._sent_before = requests_sent()
        self._calls = 0
        self._tokens = 0
        self._cost = 0.0

    def take_call(self) -> None:
        requests, tokens, cost = self._limits.requests, self._limits.tokens, self._limits.cost
        # Retries and tool loops make several requests of one call; a command makes none.
        if requests and max(self._calls, requests_sent() - self._sent_before) >= requests:
            raise self._spent(f"{requests:,} requests")
        if tokens and self._tokens >= tokens:
            raise self._spent(f"{tokens:,} tokens")
        if cost and self._cost >= cost:
            raise self._spent(f"{cost:,.10g} {self._currency or 'in money'}")
        self._calls += 1

    def spend(self, usage: Usage) -> None:
        self._tokens += usage.tokens
        self._cost += usage.cost or 0

    def _spent(self, limit: str) -> Stopped:
        return Stopped(f"The budget of {limit} is spent.", self._remedy)


def check_cost_limit(config: Config, has_prices: dict[str, bool]) -> None:
    """`has_prices` is by the table of each model that the run pays for."""
    unpriced = [f"[{table}]" for table, is_priced in has_prices.items() if not is_priced]
    if not (config.budget.cost and unpriced):
        return
    tables = " and ".join(unpriced)
    if not any(has_prices.values()):
        raise ConfigError(
            "[budget] cost can limit nothing, since no call has a price.",
            f"Add `prices` to {tables}, or limit `requests` or `tokens` instead.",
        )
    notice(f"[budget] cost leaves out {tables}, for lack of `prices`.")
