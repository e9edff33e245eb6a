"""The verdict, its reasons and each case's result."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    GO = "go"
    NO_GO = "no_go"
    INCONCLUSIVE = "inconclusive"

    @property
    def label(self) -> str:
        return {"go": "Go", "no_go": "No-Go", "inconclusive": "Inconclusive"}[self.value]

    @property
    def exit_code(self) -> int:
        return {"go": 0, "no_go": 1, "inconclusive": 3}[self.value]


class ReasonKind(StrEnum):
    MEAN_LOW = "mean_low"
    OVERALL_LOW = "overall_low"
    PASS_RATE_LOW = "pass_rate_low"
    CRITICAL_FAILED = "critical_failed"
    REGRESSED = "regressed"
    BUG_REOPENED = "bug_reopened"
    MISSING = "missing"
    PARTIAL = "partial"
    UNCALIBRATED = "uncalibrated"
    INCOMPARABLE_BASELINE = "incomparable_baseline"
    STOPPED = "stopped"
    ENDED_EARLY = "ended_early"
    THRESHOLDS_MET = "thresholds_met"
    CALIBRATION_WAIVED = "calibration_waived"
    UNCALIBRATED_METRICS = "uncalibrated_metrics"
    MODEL_LABELLED = "model_labelled"
    PROVISIONAL = "provisional"
    PROVISIONAL_ON_INCOMPLETE = "provisional_on_incomplete"
    BASELINE_HELD_BACK = "baseline_held_back"
    BASELINE_NEEDED = "baseline_needed"
    BASELINE_DROPPED = "baseline_dropped"
    CRITICAL_LEFT = "critical_left"
    MANY_LEFT = "many_left"
    REWORDED_FAILS = "reworded_fails"
    CASES_LEFT = "cases_left"
    CASES_REWORDED = "cases_reworded"
    SET_CHANGE_ACCEPTED = "set_change_accepted"


# The only findings against a baseline that do not change the verdict.
NOTES = (
    ReasonKind.CASES_LEFT,
    ReasonKind.CASES_REWORDED,
    ReasonKind.SET_CHANGE_ACCEPTED,
    ReasonKind.BASELINE_DROPPED,
)
_SET_CHANGES = (ReasonKind.CRITICAL_LEFT, ReasonKind.MANY_LEFT, ReasonKind.REWORDED_FAILS)


@dataclass(frozen=True, slots=True)
class Reason:
    """`text` is English; `kind` and `facts` let a report say the same in another language."""

    kind: ReasonKind
    text: str
    facts: dict[str, str] = field(default_factory=dict)

    @property
    def is_about_the_set(self) -> bool:
        return self.kind in _SET_CHANGES or self.facts.get("why") in ("cases", "replaced", "set")


class BugStatus(StrEnum):
    OPEN = "open"
    FIXED = "fixed"
    REOPENED = "reopened"


@dataclass(frozen=True, slots=True)
class CaseResult:
    """One case in a run. Means leave missing scores out; `passed` is None if those decide it.

    `mean` is on the rubric. `metrics` has the others, with None for one that does not apply to
    the case or is wholly missing.
    """

    id: str
    mean: float | None
    passed: bool | None
    metrics: dict[str, float | None]
    critical_failed: bool = False
    flaky: bool = False
    missing: int = 0
    bug: BugStatus | None = None

    @property
    def failed(self) -> bool:
        return self.passed is False


@dataclass(frozen=True, slots=True)
class CaseCounts:
    """How many cases passed, failed, or were left undecided by missing scores."""

    passed: int
    failed: int
    undecided: int

    @classmethod
    def of(cls, results: Iterable[CaseResult]) -> "CaseCounts":
        counts = Counter(result.passed for result in results)
        return cls(counts[True], counts[False], counts[None])

    @property
    def decided(self) -> int:
        return self.passed + self.failed

    @property
    def pass_rate(self) -> float | None:
        return self.passed / self.decided if self.decided else None


@dataclass(frozen=True, slots=True)
class Outcome:
    """`verdict` is None for a stopped run. `interval` is of `mean`, else of `overall`."""

    verdict: Verdict | None
    reasons: tuple[Reason, ...]
    mean: float | None = None
    interval: tuple[float, float] | None = None
    overall: float | None = None
    pass_rate: float | None = None
    missing: int = 0
    cases: tuple[CaseResult, ...] = ()

    @property
    def counts(self) -> CaseCounts:
        return CaseCounts.of(self.cases)

    @property
    def label(self) -> str:
        return self.verdict.label if self.verdict else "Stopped"

    @property
    def was_stopped(self) -> bool:
        return self.verdict is None and bool(self.reasons)

    def metric_mean(self, name: str) -> float | None:
        had = [mean for case in self.cases if (mean := case.metrics.get(name)) is not None]
        return math.fsum(had) / len(had) if had else None

    @property
    def exit_code(self) -> int:
        return (self.verdict or Verdict.INCONCLUSIVE).exit_code


# The outcome of a run that has its scores and awaits its verdict.
UNDECIDED = Outcome(None, ())
