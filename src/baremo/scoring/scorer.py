"""The one interface of whatever scores an answer: a check, a metric in code, or a judge."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from baremo.domain.answers import Answer, Missing, Score
from baremo.domain.cases import Case, Check
from baremo.domain.metrics import Metric

Criterion_contra = TypeVar("Criterion_contra", Check, Metric, contravariant=True)


class Scorer(Protocol[Criterion_contra]):
    """Scores an answer on a criterion: a check (1 passes, 0 fails) or a metric."""

    @property
    def is_free(self) -> bool:
        """Whether it sends no request, so that no budget or estimate counts it."""

    async def score(
        self, case: Case, answer: Answer, criterion: Criterion_contra, /
    ) -> Score | Missing:
        """The score, or Missing if it cannot be had. Raises Stopped if no later one could be.

        `Transcript.of(case, answer)` gives the whole conversation.
        """

    async def aclose(self) -> None:
        """Release connections and processes."""


class Judge(Scorer[Metric], Protocol):
    """A scorer whose opinion must be calibrated against people's."""

    name: str

    def fingerprint(self, metric: Metric) -> str:
        """Identifies the judge, its prompt and the rubric or criteria, but not the threshold."""

    def run_fingerprint(self, metrics: Sequence[Metric]) -> str:
        """Identifies the judge and its prompts on all of these, but not the rubric or criteria."""

    def prompt_version(self, metric: Metric) -> int:
        """The version of baremo's prompts, or of its rules, that this metric is scored with."""

    def refuse(self, case: Case, metric: Metric) -> str | None:
        """Why this judge cannot score the case on the metric, known before any call."""

    def prompt_characters(self, case: Case, metric: Metric) -> int:
        """About how much text one score would send."""

    async def prepare(self, case: Case, answer: Answer, metric: Metric) -> None:
        """Do the masking for `score` ahead of it, so that no request waits for that."""

    def load(self) -> None:
        """Fail now, before any call, if the key or the model cannot be had."""
