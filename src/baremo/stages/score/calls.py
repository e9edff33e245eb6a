"""The limits that all the calls of a run share: the concurrency, the budget, and a stop."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from baremo.domain.answers import Answer, Missing, Score
from baremo.domain.errors import BaremoError
from baremo.stages.score.budget import Budget

T = TypeVar("T", Answer, Score)


class Calls:
    """`fault` is the first error that stopped the run. Calls in flight then finish."""

    def __init__(self, concurrency: int, budget: Budget) -> None:
        self.budget = budget
        self.fault: BaremoError | None = None
        self.has_ended = False
        self._slots = asyncio.Semaphore(concurrency)
        # Few questions queue for a slot at once, so that a score never waits behind many.
        self.asking = asyncio.Semaphore(concurrency)

    def stop(self, fault: BaremoError | None = None) -> None:
        self.fault, self.has_ended = self.fault or fault, True

    async def make(
        self, send: Callable[[], Awaitable[T | Missing]], *, is_free: bool
    ) -> T | Missing | None:
        """One call, or None once the run has been stopped."""
        async with self._slots:
            if self.has_ended:
                return None
            try:
                if not is_free:
                    self.budget.take_call()
                reply = await send()
            except BaremoError as fault:
                self.stop(fault)
                return None
        if not is_free:
            self.budget.spend(reply.usage)
        return reply
