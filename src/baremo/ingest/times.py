import re
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from typing import Any

_EARLIEST = datetime(2000, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(2100, 1, 1, tzinfo=UTC).timestamp()
_WRITTEN = re.compile(
    r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})"
    r"(?:,?[ T]\s*(\d{1,2}):(\d\d)(?::(\d\d))?\s*(?:([ap])\.?\s?m)?)?",
    re.IGNORECASE,
)


def moment(value: Any) -> float | None:
    """Seconds since 1970. A time with no zone is UTC; one that cannot be read is None."""
    try:
        if isinstance(value, date):
            value = value.isoformat()
        seconds = _from_text(value.strip()) if isinstance(value, str) else _from_number(value)
    except (ValueError, OverflowError):
        return None
    return seconds if seconds is not None and _EARLIEST <= seconds < _LATEST else None


def _from_number(value: Any) -> float | None:
    if not isinstance(value, int | float):
        return None
    scaled = (value / unit for unit in (1, 1e3, 1e6, 1e9))
    return next((seconds for seconds in scaled if seconds < _LATEST), None)


def _from_text(text: str) -> float | None:
    if len(text) > len("20260131") and text.replace(".", "", 1).isdigit():
        return _from_number(float(text))
    try:
        when = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        written = _WRITTEN.match(text)
        return _from_written(written) if written else parsedate_to_datetime(text).timestamp()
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
