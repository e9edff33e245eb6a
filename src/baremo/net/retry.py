"""The retry policy and the circuit breaker, for targets, models, tokens and downloads alike."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from baremo.net.errors import Fault

if TYPE_CHECKING:
    from tenacity import AsyncRetrying, RetryCallState

T = TypeVar("T")

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 8.0
LONGEST_RETRY_AFTER = 120.0
_FAILURES_TO_OPEN = 3


def is_transient(fault: Fault) -> bool:
    return fault.transient


def backoff(retries: int) -> float:
    """The wait before the next retry. It doubles each time, with jitter."""
    ceiling = min(FIRST_BACKOFF * 2.0 ** min(retries, 16), LONGEST_BACKOFF)
    return random.uniform(ceiling / 2, ceiling)


class RetryPolicy:
    """Tries again after a Fault, up to `retries` times, and then raises the last one.

    The workers that call one server share a policy, so that a busy server slows them all.
    """

    def __init__(self, retries: int) -> None:
        self._retries = retries
        self._paused_until = 0.0

    async def call(
        self,
        attempt: Callable[[int], Awaitable[T]],
        retry_if: Callable[[Fault], bool] = is_transient,
    ) -> T:
        """`attempt` is given the number of retries so far."""
        # Nearly every first try succeeds, and going through tenacity would slow each request.
        try:
            return await attempt(0)
        except Fault as fault:
            first_fault = fault
        async for trial in self.attempts(retry_if):
            with trial:
                if not (retries := trial.retry_state.attempt_number - 1):
                    raise first_fault
                result = await attempt(retries)
        return result

    def attempts(self, retry_if: Callable[[Fault], bool] = is_transient) -> "AsyncRetrying":
        """For a generator, which cannot be passed to `call`: `async for attempt in attempts()`."""
        from tenacity import AsyncRetrying  # it imports Tornado too, if that is installed

        async def should_retry(state: "RetryCallState") -> bool:
            if (fault := _fault_of(state)) is None:
                return False
            fault.retries = state.attempt_number - 1
            return retry_if(fault) and fault.retries < self._retries

        async def wait(state: "RetryCallState") -> None:
            if fault := _fault_of(state):
                await self.before_retry(fault.retries, fault.retry_after, everyone=fault.busy)

        return AsyncRetrying(retry=should_retry, before_sleep=wait)

    async def before_retry(
        self, retries: int, retry_after: float | None = None, *, everyone: bool = False
    ) -> None:
        """Waits after a fault. A Retry-After, or `everyone`, holds the other workers back too."""
        seconds = backoff(retries) if retry_after is None else min(retry_after, LONGEST_RETRY_AFTER)
        if everyone or retry_after is not None:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        else:
            await asyncio.sleep(seconds)
        await self.wait_while_paused()

    async def wait_while_paused(self) -> None:
        while (left := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(left * random.uniform(1.0, 1.2))


class Breaker:
    """Counts the calls in a row that one cause has failed, so that a dead server is given up.

    A key is counted once, since a firewall may refuse one case in all its repeats.
    """

    def __init__(self, most_failures: int, most_seconds: float = float("inf")) -> None:
        self._most_failures = most_failures
        self._most_seconds = most_seconds
        self._cause = ""
        self._keys: set[object] = set()
        self._since = 0.0

    @property
    def failures(self) -> int:
        return len(self._keys)

    @property
    def is_open(self) -> bool:
        """So many calls have failed that a retry is no longer worth its wait."""
        return self.failures >= _FAILURES_TO_OPEN

    @property
    def should_stop(self) -> bool:
        """They have failed so often, or for so long, that the run should end."""
        lasting = self.is_open and time.monotonic() - self._since > self._most_seconds
        return lasting or self.failures >= self._most_failures

    def succeeded(self) -> None:
        self._keys.clear()

    def failed(self, key: object, cause: str) -> None:
        if cause != self._cause or not self._keys:
            self._cause, self._keys, self._since = cause, set(), time.monotonic()
        self._keys.add(key)


def _fault_of(state: "RetryCallState") -> Fault | None:
    error = state.outcome.exception() if state.outcome else None
    return error if isinstance(error, Fault) else None
