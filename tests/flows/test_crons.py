import asyncio
from datetime import UTC, datetime

import pytest

from baremo.config.schedule import ScheduleConfig


@pytest.mark.parametrize(
    ("cron", "first"),
    [
        ("0 6 * * 5L", "01-29 06:00, 02-26 06:00"),
        ("0 6 * * 7l,1#1", "01-04 06:00, 01-31 06:00"),
        ("0 6 * * FRI#2", "01-08 06:00, 02-12 06:00"),
        ("0 6 15,l * *", "01-15 06:00, 01-31 06:00"),
        ("5-5 6-06/2 * * *", "01-01 06:05, 01-02 06:05"),
        ("0 6 * * 7-7", "01-03 06:00, 01-10 06:00"),
        ("0 6 1 dec/2 *", "12-01 06:00, 12-01 06:00"),
        ("30 7 * * mon-fri", "01-01 07:30, 01-04 07:30"),
        ("0 6 2 * 1", "01-02 06:00, 01-04 06:00"),
        (" */30  * * * * ", "01-01 00:00, 01-01 00:30"),
    ],
)
def test_prefect_fires_when_the_cron_says(cron, first):
    from prefect.server.schemas.schedules import CronSchedule

    schedule = CronSchedule(cron=ScheduleConfig(eval=cron).served()["eval"], timezone="UTC")
    dates = asyncio.run(schedule.get_dates(2, datetime(2027, 1, 1, tzinfo=UTC)))

    assert ", ".join(date.strftime("%m-%d %H:%M") for date in dates) == first


@pytest.mark.parametrize(
    ("cron", "remedy"),
    [
        ("0 6 LW * *", "Write L in place of LW"),
        ("0 6 * * 1,5L", "no other day"),
        ("0 6 1 * 5#2", "no other day"),
        ("0 6 30 2 1", "a day that the month has"),
        ("0 22-2 * * *", "a range runs upwards"),
        ("0 6 * * L5", "bad day-of-week"),
        ("@daily", "five cron fields"),
    ],
)
def test_what_cannot_be_served_is_refused_before_the_server_starts(tmp_path, baremo, cron, remedy):
    (tmp_path / "baremo.toml").write_text(f'[schedule]\ntrends = "{cron}"')

    result = baremo("serve", "--project", tmp_path)

    assert (result.code, "trends" in result.err, remedy in result.err) == (2, True, True)
    assert not (tmp_path / ".baremo").exists()
