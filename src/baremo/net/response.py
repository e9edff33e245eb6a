"""A whole reply, and the fault that stands for one whose status is not a success."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

from baremo.net.errors import TransportFault


@dataclass(frozen=True, slots=True)
class Response:
    """Header names match in any case."""

    status: int
    headers: Mapping[str, str]
    content: bytes
    seconds: float = 0.0

    def raise_for_status(self, server: str = "it") -> "Response":
        """Returns a success, and raises BadStatus otherwise. The cause starts with `server`."""
        if not 200 <= self.status < 300:
            raise BadStatus(f"{server} answered HTTP {self.status}", self)
        return self


class BadStatus(TransportFault):
    def __init__(self, cause: str, response: Response) -> None:
        status = response.status
        super().__init__(cause, sent=True, transient=status in (408, 429) or status >= 500)
        self.response = response
        self.status = status
        self.retry_after = retry_after(response.headers)
        self.busy = status == 429


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds of wait that `retry-after-ms` or `Retry-After` asks for."""
    written = headers.get("retry-after", "")
    milliseconds = _number(headers.get("retry-after-ms", ""))
    seconds = _number(written) if milliseconds is None else milliseconds / 1000
    if seconds is None:
        seconds = _seconds_until(written)
    return None if seconds is None else max(seconds, 0.0)


def _number(text: str) -> float | None:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    return None


def _seconds_until(date: str) -> float | None:
    with suppress(ValueError, OverflowError):
        if parts := parsedate_tz(date):
            return mktime_tz(parts) - time.time()
    return None
