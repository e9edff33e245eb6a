from typing import Annotated

from pydantic import Field

from baremo.config.section import Count, Number, Section


class SampleConfig(Section):
    n: Count = 20
    seed: Annotated[int, Number] = 0
    recent_days: Annotated[Count, Field(le=36_500)] = 30
