from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BeforeValidator, field_validator

from baremo.config.section import Section


def _off_as_none(value: Any) -> Any:
    return None if value is False or value == "" else value


def _valid_cron(cron: str | None) -> str | None:
    from datetime import UTC, datetime

    from cronsim import CronSim, CronSimError

    if cron is not None:
        try:
            if len(cron.split()) != 5:
                raise CronSimError
            CronSim(cron, datetime.now(UTC))
        except CronSimError:
            raise ValueError('it must be five cron fields, such as "0 6 * * *", or false') from None
    return cron


Cron = Annotated[str | None, BeforeValidator(_off_as_none), AfterValidator(_valid_cron)]


class ScheduleConfig(Section):
    """When each deployment runs. `false` leaves it to be started by hand."""

    timezone: str = "UTC"
    ingest_and_sample: Cron = "0 5 * * *"
    bug_inbox: Cron = "*/15 * * * *"
    eval: Cron = "0 6 * * *"
    eval_on_change: Cron = "*/30 * * * *"
    trends: Cron = "0 7 * * *"
    judge_drift: Cron = "0 4 * * 1"
    retention: Cron = None

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError('it must be an IANA time zone, such as "America/Santiago"') from None
        return name
