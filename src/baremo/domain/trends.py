"""A project's figures over time."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Point:
    """One whole run. `changed` is since the point before it.

    `panel`, `by_source` and `by_tag` are on the trend's `figure`; `interval` is of `mean`, else
    of `overall`.
    """

    run_id: str
    started_at: datetime
    verdict: str
    branch: str | None
    git_commit: str | None
    cases: int
    mean: float | None
    interval: tuple[float, float] | None
    overall: float | None
    pass_rate: float | None
    panel: float | None
    metrics: dict[str, float]
    by_source: dict[str, float]
    by_tag: dict[str, float]
    critical_failures: int
    flaky_cases: int
    missing: int
    seconds_median: float | None
    seconds_p95: float | None
    tokens: int
    cost: float | None
    changed: list[str]


@dataclass(frozen=True, slots=True)
class Drift:
    """The panel has been falling over the last `runs` runs, by `fall` in all."""

    runs: int
    since: str
    fall: float
    p_value: float


@dataclass(frozen=True, slots=True)
class Trends:
    """`figure` is mean, overall or pass_rate: the first of them that the latest run has.

    `branches` is empty where runs of every branch are shown.
    """

    branches: tuple[str, ...] = ()
    figure: str = "mean"
    panel_cases: int = 0
    drift: Drift | None = None
    points: tuple[Point, ...] = ()
