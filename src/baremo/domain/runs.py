from dataclasses import dataclass, field
from datetime import datetime

from baremo.domain.answers import ScoredAnswer, Usage
from baremo.domain.cases import Case
from baremo.domain.metrics import RUBRIC, Metric
from baremo.domain.verdicts import CaseResult, Outcome, Reason


@dataclass(frozen=True, slots=True)
class Fingerprints:
    """None where a thing is not tracked.

    `files` maps prompt, documents and tools to each tracked file's own fingerprint, and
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


@dataclass(frozen=True, slots=True)
class Standing:
    """How far the judge has earned its say, under today's judge, prompts and rubric.

    `uncalibrated` maps each selected metric that is not calibrated to why, as a clause.
    """

    uncalibrated: dict[str, str] = field(default_factory=dict)
    required: bool = True
    model_labelled: bool = False
    provisional: bool = False


@dataclass(frozen=True, slots=True)
class Rules:
    """All that a verdict depends on, besides cases and scores. `metrics` includes the rubric."""

    metrics: tuple[Metric, ...]
    pass_rate: float = 0.8
    standing: Standing = Standing()
    partial: bool = False
    # What a baseline held against the run: a regression, a reopened bug, or being incomparable.
    against_baseline: tuple[Reason, ...] = ()

    def metric(self, name: str) -> Metric | None:
        return next((metric for metric in self.metrics if metric.name == name), None)

    @property
    def gates_on_pass_rate(self) -> bool:
        """It does unless the rubric is all that is scored, so checks alone can be No-Go too."""
        return [metric.name for metric in self.metrics] != [RUBRIC]

    def is_failing(self, result: CaseResult) -> bool:
        """Whether a case needs a look: it did not pass, or its own mean is under the threshold."""
        rubric = self.metric(RUBRIC)
        low = rubric is not None and result.mean is not None and result.mean < rubric.threshold
        return result.passed is False or low


@dataclass(frozen=True, slots=True)
class Run:
    """A whole eval, masked. `inputs` is the fingerprint that `run --if-changed` compares."""

    run_id: str
    project: str
    started_at: datetime
    finished_at: datetime
    rules: Rules
    fingerprints: Fingerprints
    cases: tuple[Case, ...]
    answers: tuple[ScoredAnswer, ...]
    outcome: Outcome
    judge: str = ""
    baremo_version: str = ""
    git_commit: str | None = None
    branch: str | None = None
    inputs: str | None = None
    rescored_from: str | None = None
    baseline: str | None = None

    @property
    def usage(self) -> Usage:
        """Of the target and the judge together."""
        return sum((scored.usage for scored in self.answers), Usage())
