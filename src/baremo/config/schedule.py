from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BeforeValidator, field_validator

from baremo.config.cron import for_prefect, valid_cron
from baremo.config.section import Section
from baremo.domain.errors import ConfigError


def _off_as_none(value: Any) -> Any:
    return None if value is False or value == "" else value


Cron = Annotated[str | None, BeforeValidator(_off_as_none), AfterValidator(valid_cron)]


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

    def served(self) -> dict[str, str]:
        """The crons that are set, as Prefect reads them."""
        crons = {}
        for key, cron in self.model_dump(exclude={"timezone"}, exclude_none=True).items():
            try:
                crons[key] = for_prefect(cron)
            except ValueError as remedy:
                cause = f'Prefect cannot schedule {key} = "{cron}", under [schedule].'
                raise ConfigError(cause, str(remedy)) from None
        return crons
