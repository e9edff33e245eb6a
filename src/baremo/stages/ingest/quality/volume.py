"""Compares a log's volume with what is usual for that day of the week."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from baremo.stages.ingest.log_formats.times import HOUR
from baremo.stages.ingest.quality.profile import Figure, LogProfile, hour_start

_DAY_HOURS = 24
_WEEKS_COMPARED = 4
_UNDATED_INGESTS = 14
# A holiday may have a quarter of the usual questions; a fifth is a fault.
_FALL = 5
_RISE = 8
# Below this many questions a day, chance alone would give such a fall.
_MIN_USUAL = 50
# A handful of lines is more likely a trial than a day's traffic.
_MIN_NEW = 10
_TOO_FEW = "Check that the application still logs every call, and that the export is complete."
_TOO_MANY = "Check for duplicated lines, a load test or a bot."


def volume(new: LogProfile, earlier: Sequence[LogProfile]) -> Figure | None:
    """None if the earlier ingests do not tell what to expect."""
    if new.questions < _MIN_NEW or not earlier:
        return None
    if 2 * new.no_time > new.questions:
        return _per_ingest(new, earlier[-_UNDATED_INGESTS:])
    return _per_day(new, earlier)


def _per_day(new: LogProfile, earlier: Sequence[LogProfile]) -> Figure | None:
    """By the log's own times, so that it does not matter how often it is ingested."""
    hours = LogProfile.total([*earlier, new]).hours
    end = _last_hour(new, earlier)
    if end is None:
        return None
    compared = _same_hours(hours, end, range(7, 7 * _WEEKS_COMPARED + 1, 7))
    if not compared and _is_weekday(end):
        days = [days for days in range(1, 7) if _is_weekday(end - days * _DAY_HOURS)]
        compared = _same_hours(hours, end, days)
    if not compared or (usual := median(compared)) < _MIN_USUAL:
        return None
    asked, until = _day_up_to(hours, end), hour_start(end + 1)
    warning = (
        f"{asked:,} questions were asked in the 24 hours up to {until:%Y-%m-%d %H:%M} UTC "
        f"(usually {usual:,.0f} on such a day). {_TOO_FEW if asked < usual else _TOO_MANY}"
    )
    return Figure(asked, usual, usual / _FALL, max(compared) * _RISE, warning)


def _last_hour(new: LogProfile, earlier: Sequence[LogProfile]) -> int | None:
    """The hour that the log should have reached. None if the new lines are an older part of it."""
    now = int(new.time // HOUR)
    # With dates and no times, only whole days that have ended can be compared.
    dates_only = all(hour % _DAY_HOURS == 0 for hour in new.hours)
    if dates_only:
        now -= now % _DAY_HOURS + 1
    *reached, newest = (
        max((hour for hour in profile.hours if hour <= now), default=0)
        for profile in (*earlier, new)
    )
    reached = sorted(filter(None, reached))
    if not reached or newest < reached[-1]:
        return None
    # An export that was cut short ends before the point at which one usually does.
    step = median([later - before for before, later in pairwise(reached)] or [0])
    end = min(now, max(newest, reached[-1] + min(int(step), _DAY_HOURS)))
    return end - end % _DAY_HOURS + _DAY_HOURS - 1 if dates_only else end


def _same_hours(hours: Counter[int], end: int, days_before: Sequence[int]) -> list[int]:
    """The questions of the same 24 hours on earlier days, leaving out days that were not logged."""
    counts = (_day_up_to(hours, end - days * _DAY_HOURS) for days in days_before)
    return [count for count in counts if count]


def _day_up_to(hours: Counter[int], end: int) -> int:
    return sum(hours[end - back] for back in range(_DAY_HOURS))


def _is_weekday(end: int) -> bool:
    """Whether the 24 hours up to `end` fall on Monday to Friday, give or take a time zone."""
    return all(hour_start(end - back).weekday() < 5 for back in (5, 18))


def _per_ingest(new: LogProfile, earlier: Sequence[LogProfile]) -> Figure | None:
    """With no times in the log, all that can be said is that no recent ingest was this small."""
    counts = [profile.questions for profile in earlier]
    if len(counts) < 3 or min(counts) < _MIN_USUAL:
        return None
    usual_wait = median(later.time - before.time for before, later in pairwise(earlier))
    if new.time - earlier[-1].time < usual_wait / 2 - HOUR:
        return None  # it was run early, so little had been logged
    usual = median(counts)
    warning = f"it has {new.questions:,} new questions (usually {usual:,.0f}). {_TOO_FEW}"
    return Figure(new.questions, usual, min(counts) / _FALL, None, warning)
