"""Parses the times in logs: ISO 8601, Unix epochs, spreadsheet serials and written dates."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from baremo.config.settings import DateOrder
from baremo.domain.text import folded
from baremo.formats.json_values import first

HOUR = 3600
DAY = 24 * HOUR
_EARLIEST = datetime(2000, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(2100, 1, 1, tzinfo=UTC).timestamp()
_DAYS_TO_1970 = 25_569
_MOST_DAYS = 100_000
_LONGEST = 100
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE]\+?\d+)?")
_COMPACT = re.compile(r"(20\d{6})(\d{4}|\d{6})?")
_CLOCK = re.compile(
    r"(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?)? ?(?P<zone>[a-z]{3,4})?"
    r" ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?\b)?(?: ?\(.*\))?"
)
_HOURS_BEHIND_UTC = {
    "clst": 3,
    "clt": 4,
    "edt": 4,
    "est": 5,
    "cdt": 5,
    "cst": 6,
    "mdt": 6,
    "mst": 7,
    "pdt": 7,
    "pst": 8,
}
# How each month's name starts in English, Spanish and Portuguese.
_MONTH_NAMES = "jan|ene feb|fev mar apr|abr may|mai jun jul aug|ago sep|set oct|out nov dec|dic|dez"
_MONTHS = {
    start: number
    for number, starts in enumerate(_MONTH_NAMES.split(), 1)
    for start in starts.split("|")
}


class NumericDate(float):
    """A time whose date is like 3/4/2026, which only its whole column can settle.

    `readings` has the time in each order that gives a real date. Its own value is the likelier.
    """

    readings: dict[DateOrder, float]
    likelier: DateOrder


def parse_time(value: Any, date: Any = None) -> float | None:
    """Seconds since 1970, or None if unreadable. A time with no zone is UTC.

    `date` is a column beside it, which counts if `value` is only a time of day, or is unreadable.
    """
    try:
        seconds = _parse(value)
    except (ValueError, OverflowError):
        seconds = 0
    if _EARLIEST <= seconds < _LATEST:
        return seconds
    return None if date is None else _on_date(value, parse_time(date))


def _parse(value: Any) -> float:
    if isinstance(value, str):
        return _from_text(value.strip())
    if isinstance(value, dict):  # as MongoDB and Firestore export it
        inner = first(value, "$date", "$numberLong", "seconds", "_seconds")
        return 0 if inner is None else _parse(inner)
    return _from_number(value) if isinstance(value, (int, float)) else 0


def _from_number(number: float) -> float:
    """A spreadsheet's days, digits such as 20260131, or seconds to nanoseconds since 1970."""
    if _EARLIEST <= number < _LATEST:
        return number
    if number < _MOST_DAYS:
        return round((number - _DAYS_TO_1970) * DAY)
    if digits := _COMPACT.fullmatch(f"{number:.0f}"):
        return _from_text(f"{digits[1]}T{digits[2] or '00'}")
    while _LATEST <= number < 1e20:
        number /= 1000
    return number


def _from_text(text: str) -> float:
    if _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        return _from_written(text) if len(text) <= _LONGEST else 0
    return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()


def _from_written(text: str) -> float:
    """The day is likelier to come first, unless the clock has the English AM or PM."""
    plain = folded(text)
    clock = _CLOCK.search(plain)
    seconds = _time_of_day(clock) if clock else 0
    day = _midnight(plain.replace(clock[0], " ") if clock else plain)
    if not isinstance(day, dict):
        return day + seconds
    return _numeric_date(day, seconds, "month-first" if _has_am_pm(text) else "day-first")


def _has_am_pm(value: Any) -> bool:
    return isinstance(value, str) and ("AM" in value or "PM" in value)


def _time_of_day(clock: re.Match[str]) -> float:
    """Seconds from the date's midnight in UTC."""
    hour, minute = int(clock["hour"]), int(clock["minute"])
    second = float((clock["second"] or "0").replace(",", "."))
    if hour > 24 or minute > 59 or second >= 61:
        raise ValueError("no such time")
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    if clock["sign"]:
        offset = 60 * int(clock["hours"]) + int(clock["minutes"] or 0)
        minute += offset if clock["sign"] == "-" else -offset
    else:
        hour += _HOURS_BEHIND_UTC.get(clock["zone"], 0)
    return 3600 * hour + 60 * minute + second


@lru_cache(maxsize=4096)
def _midnight(date: str) -> float | dict[DateOrder, float]:
    """When the date starts, or when it does in each order that is possible."""
    numbers = re.findall(r"\d+", date)
    months = [_MONTHS[word[:3]] for word in re.findall("[a-z]+", date) if word[:3] in _MONTHS]
    if len(numbers) == 2 and months:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        # The last name, since `mar` is also a weekday.
        return _start_of(int(year), months[-1], int(day))
    one, two, three = map(int, numbers)
    if len(numbers[0]) == 4:
        return _start_of(one, two, three)
    if one == two:
        return _start_of(three, one, two)
    readings: dict[DateOrder, float] = {}
    if two <= 12:
        readings["day-first"] = _start_of(three, two, one)
    if one <= 12:
        readings["month-first"] = _start_of(three, one, two)
    return readings or 0


def _start_of(year: int, month: int, day: int) -> float:
    return datetime(year + 2000 if year < 100 else year, month, day, tzinfo=UTC).timestamp()


def _numeric_date(days: dict[DateOrder, float], seconds: float, likelier: DateOrder) -> NumericDate:
    likelier = likelier if likelier in days else next(iter(days))
    time = NumericDate(days[likelier] + seconds)
    time.readings = {order: day + seconds for order, day in days.items()}
    time.likelier = likelier
    return time


def _on_date(clock: Any, date: float | None) -> float | None:
    """The date with the time of day added, unless it has its own or there is none to add."""
    if date is None or date % DAY:
        return date
    text = folded(str(clock))
    try:
        if found := _CLOCK.search(text):
            seconds = _time_of_day(found)
        else:  # a spreadsheet's fraction of a day
            seconds = round(float(text.replace(",", ".")) * DAY) if text.startswith("0") else 0
    except (ValueError, OverflowError):
        return date
    if not found and seconds >= DAY:
        return date
    if not isinstance(date, NumericDate):
        return date + seconds
    likelier = "month-first" if _has_am_pm(clock) else date.likelier
    return _numeric_date(date.readings, seconds, likelier)
