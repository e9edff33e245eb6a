"""How long to wait before the next request, for providers and targets alike."""

import asyncio
import math
import random
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 8.0
LONGEST_HINT = 120.0


def hinted_wait(headers: Mapping[str, str]) -> float | None:
    """The seconds that a reply's `retry-after-ms` or `Retry-After` asks for."""
    written = headers.get("retry-after", "")
    milliseconds = _number(headers.get("retry-after-ms", ""))
    seconds = _number(written) if milliseconds is None else milliseconds / 1000
    if seconds is None:
        seconds = _seconds_until(written)
    return None if seconds is None else max(seconds, 0.0)


def backoff(attempt: int) -> float:
    """The wait after the failure of `attempt`, counted from 0, with jitter."""
    ceiling = min(FIRST_BACKOFF * 2.0 ** min(attempt, 16), LONGEST_BACKOFF)
    return random.uniform(ceiling / 2, ceiling)


class Pause:
    """Shared by the workers that call one server, so that a busy server slows them all."""

    def __init__(self) -> None:
        self._until = 0.0

    async def over(self) -> None:
        """Await this before each request."""
        while (left := self._until - time.monotonic()) > 0:
            await asyncio.sleep(left * random.uniform(1.0, 1.2))

    async def before_retry(
        self, attempt: int, hint: float | None = None, *, everyone: bool = False
    ) -> None:
        """Wait after a failure. A hint, or `everyone`, holds the other workers back too."""
        seconds = backoff(attempt) if hint is None else min(hint, LONGEST_HINT)
        if everyone or hint is not None:
            self._until = max(self._until, time.monotonic() + seconds)
        else:
            await asyncio.sleep(seconds)
        await self.over()


class Pace:
    """Spaces requests evenly, in order of arrival, so that no window sees a burst."""

    def __init__(self, per_minute: float) -> None:
        self._gap = 60 / per_minute
        self._next = 0.0
        self._queue = asyncio.Lock()

    async def turn(self) -> None:
        async with self._queue:
            await asyncio.sleep(self._next - time.monotonic())
            self._next = time.monotonic() + self._gap


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _seconds_until(date: str) -> float | None:
    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) - time.time() if parts else None
    except (ValueError, OverflowError):
        return None
