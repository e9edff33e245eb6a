"""Parses the times in logs: ISO 8601, Unix epochs, and spreadsheet dates."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

_EARLIEST = datetime(2000, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(2100, 1, 1, tzinfo=UTC).timestamp()
_DAYS_TO_1970 = 25_569
_MOST_DAYS = 100_000
# Eight digits are a date: 20260131.
_NUMBER = re.compile(r"(\d{5}|\d{9,})([.,]\d+)?")
_WRITTEN = re.compile(
    r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})"
    r"(?:,?[ T]\s*(\d{1,2}):(\d\d)(?::(\d\d))?\s*(?:([ap])\.?\s?m)?)?",
    re.IGNORECASE,
)


def parse_time(value: Any) -> float | None:
    """Seconds since 1970. A time with no zone is UTC; one that cannot be read is None."""
    try:
        if isinstance(value, str):
            seconds = _from_text(value.strip())
        else:
            seconds = _from_number(value) if isinstance(value, (int, float)) else 0
    except (ValueError, OverflowError):
        return None
    return seconds if _EARLIEST <= seconds < _LATEST else None


def _from_number(number: float) -> float:
    """A spreadsheet's days, or seconds, milliseconds, microseconds or nanoseconds."""
    if number < _MOST_DAYS:
        return round((number - _DAYS_TO_1970) * 86_400)
    while _LATEST <= number < 1e20:
        number /= 1000
    return number


def _from_text(text: str) -> float:
    if _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    try:
        when = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        if written := _WRITTEN.match(text):
            return _from_written(written)
        when = parsedate_to_datetime(text)
    return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()


def _from_written(written: re.Match[str]) -> float:
    """A spreadsheet's date. The day comes first unless it cannot, or the clock has AM and PM."""
    day, month, year, hour, minute, second = (int(part or 0) for part in written.groups()[:6])
    half = (written[7] or "").lower()
    if len(written[1]) == 4:
        year, day = day, year
    elif month > 12 or (written[0].endswith(("AM", "PM")) and day <= 12):
        day, month = month, day
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    year += 2000 if year < 100 else 0
    return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
