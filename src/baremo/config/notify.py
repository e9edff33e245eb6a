from typing import Annotated

from pydantic import Field

from baremo.config.section import Number, Section


class NotifyConfig(Section):
    webhook: str | None = None
    logs_silent_hours: Annotated[float, Number, Field(gt=0)] = 48
