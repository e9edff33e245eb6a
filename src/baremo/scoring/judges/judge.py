from typing import Protocol

from baremo.domain.answers import Answer, Missing, Score
from baremo.domain.cases import Case
from baremo.domain.metrics import Metric


class Judge(Protocol):
    name: str

    def fingerprint(self, metric: Metric) -> str:
        """Of the judge, its prompt, and the rubric or criteria; not of the threshold."""

    def refuse(self, case: Case, metric: Metric) -> str | None:
        """Why this judge cannot score the case on the metric, known before any call."""

    def prompt_characters(self, case: Case, metric: Metric) -> int:
        """About how much one score would send."""

    def load(self) -> None:
        """Fail now, before any call, if the key or the model cannot be had."""

    async def score(self, case: Case, answer: Answer, metric: Metric) -> Score | Missing:
        """Raises Stopped when every further call would fail too."""

    async def aclose(self) -> None: ...
