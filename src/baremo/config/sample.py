from typing import Annotated

from baremo.config.section import Count, Number, Section


class SampleConfig(Section):
    n: Count = 20
    seed: Annotated[int, Number] = 0
    days: Count = 30
