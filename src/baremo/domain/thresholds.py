"""The thresholds that past runs support, and the verdicts that they would have given."""

from dataclasses import dataclass
from datetime import datetime

from baremo.domain.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Proposal:
    """`name` is mean, pass_rate or a metric. `noise` is a standard deviation from run to run.

    `supported` is the highest threshold that today's target would miss in about 1 run in 100,
    and `miss_chance` is how often it would miss the `current` one. All three are None where the
    noise is not known yet, and the last also for a threshold that holds only for each case.
    """

    name: str
    current: float
    level: float
    noise: float | None
    supported: float | None
    miss_chance: float | None


@dataclass(frozen=True, slots=True)
class Replay:
    run_id: str
    started_at: datetime
    verdict: Verdict | None
    replayed: Verdict | None
    reasons: list[str]


@dataclass(frozen=True, slots=True)
class Thresholds:
    """`steady_runs` is how many runs the levels come from: those since the last change."""

    steady_runs: int
    proposals: tuple[Proposal, ...]
    replayed_under: dict[str, float]
    replays: tuple[Replay, ...]
