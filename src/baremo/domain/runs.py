"""A run, with the rules that decide it and the fingerprints of what it was made with."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from baremo.domain.answers import ScoredAnswer, Usage
from baremo.domain.cases import Case, RemaskedCase
from baremo.domain.metrics import RUBRIC, Metric
from baremo.domain.verdicts import NOTES, UNDECIDED, CaseResult, Outcome, Reason

DEFAULT_PASS_RATE = 0.8
CODE = "code"
# The name of [target] itself, beside its variants.
BASE = "base"

# What a provisional calibration may not have tested the judge on.
FAILURES, INCOMPLETE = "failures", "incomplete"

# The fields of Fingerprints that each have a NAME_fingerprint column in the history.
FINGERPRINTED = ("prompt", "documents", "tools", "version", "target", "set", "rubric", "judge")


@dataclass(frozen=True, slots=True)
class Fingerprints:
    """Hashes of what a run was made with, and None for what is not tracked.

    `files` maps prompt, documents, tools and code to each tracked file's own fingerprint, and
    `prompt_texts` keeps the masked prompts, for their diff.
    """

    set: str = ""
    rubric: str = ""
    judge: str = ""
    target: str = ""
    prompt: str | None = None
    documents: str | None = None
    tools: str | None = None
    version: str | None = None
    model: str | None = None
    served_models: tuple[str, ...] = ()
    files: dict[str, dict[str, str]] = field(default_factory=dict)
    prompt_texts: dict[str, str] = field(default_factory=dict)
    simulator: str | None = None
    # Of the user's own checks and metrics.
    code: str | None = None
    # A run of a variant, or of an experiment's base, stays out of the main history.
    variant: str | None = None


@dataclass(frozen=True, slots=True)
class CalibrationStatus:
    """Whether the judge is calibrated, under today's judge, prompts and rubric.

    `uncalibrated` maps each selected metric that is not calibrated to why, as a clause.
    """

    uncalibrated: dict[str, str] = field(default_factory=dict)
    required: bool = True
    model_labelled: bool = False
    provisional: bool = False
    untested: tuple[str, ...] = ()

    @property
    def provisional_on(self) -> tuple[str, ...]:
        """Older runs have no `untested`, and were provisional only for having few failures."""
        return self.untested or ((FAILURES,) if self.provisional else ())


@dataclass(frozen=True, slots=True)
class Rules:
    """All that a verdict depends on, besides cases and scores. `metrics` includes the rubric."""

    metrics: tuple[Metric, ...]
    pass_rate: float = DEFAULT_PASS_RATE
    # Stored runs and the JSON name it `standing`.
    standing: CalibrationStatus = CalibrationStatus()
    partial: bool = False
    # What the comparison with a baseline found: failures, doubts and notes.
    against_baseline: tuple[Reason, ...] = ()
    pass_rate_written: bool = False
    accepts_set_change: bool = False
    # Whether --fail-fast left answers unasked, which makes the figures too low for a trend.
    ended_early: bool = False

    def metric(self, name: str) -> Metric | None:
        return next((metric for metric in self.metrics if metric.name == name), None)

    @property
    def gates_on_pass_rate(self) -> bool:
        """A written pass rate always gates, and the default unless only the rubric is scored."""
        return self.pass_rate_written or [metric.name for metric in self.metrics] != [RUBRIC]

    @property
    def held_back_by(self) -> tuple[Reason, ...]:
        """The findings against the baseline that rule out Go."""
        return tuple(reason for reason in self.against_baseline if reason.kind not in NOTES)

    def is_low(self, result: CaseResult) -> bool:
        """Whether a case that did not fail has a mean under the rubric's threshold."""
        rubric = self.metric(RUBRIC)
        if result.failed or rubric is None or result.mean is None:
            return False
        return result.mean < rubric.threshold

    def with_pass_rate(self, written: float | None) -> "Rules":
        return self if written is None else replace(self, pass_rate=written, pass_rate_written=True)


@dataclass(frozen=True, slots=True)
class Run:
    """One evaluation of the set, masked. `inputs` is the hash that `run --if-changed` compares."""

    run_id: str
    project: str
    started_at: datetime
    finished_at: datetime
    rules: Rules
    fingerprints: Fingerprints
    cases: tuple[Case | RemaskedCase, ...]
    answers: tuple[ScoredAnswer, ...]
    outcome: Outcome = UNDECIDED
    judge: str = ""
    baremo_version: str = ""
    git_commit: str | None = None
    branch: str | None = None
    inputs: str | None = None
    rescored_from: str | None = None
    baseline: str | None = None
    currency: str | None = None

    @property
    def variant(self) -> str | None:
        return self.fingerprints.variant

    @property
    def low_cases(self) -> list[CaseResult]:
        """The cases that did not fail, but are low on the rubric."""
        return [result for result in self.outcome.cases if self.rules.is_low(result)]

    @property
    def usage(self) -> Usage:
        """What the target, the judge and the simulator used together."""
        return sum((scored.usage for scored in self.answers), Usage())


def run_command(variant: str | None) -> str:
    return f"baremo run --variant {variant}" if variant else "baremo run"
