"""What a run spent on the target, the judge and the simulator, and how much of it is known."""

from collections.abc import Iterable
from dataclasses import dataclass

from baremo.domain.answers import Answer, Missing, Score, Usage
from baremo.domain.metrics import RUBRIC, judged
from baremo.domain.runs import Run

LOCAL_JUDGE = "local"


@dataclass(frozen=True, slots=True)
class Spent:
    """One model's share. `cost` leaves out the `unknown` replies, whose cost is not known."""

    tokens: int = 0
    cost: float | None = None
    replies: int = 0
    unknown: int = 0

    @classmethod
    def on(cls, usages: Iterable[Usage]) -> "Spent":
        each = list(usages)
        costs = [usage.cost for usage in each if usage.cost is not None]
        known = sum(costs) if costs or not each else None
        return cls(sum(usage.tokens for usage in each), known, len(each), len(each) - len(costs))

    @property
    def whole_cost(self) -> float | None:
        return None if self.unknown else self.cost


@dataclass(frozen=True, slots=True)
class Costs:
    currency: str | None
    target: Spent
    judge: Spent
    simulator: Spent
    reused_scores: int

    @classmethod
    def of(cls, run: Run) -> "Costs":
        """A rescoring pays only the judge."""
        asked = () if run.rescored_from else run.answers
        by_judge = {metric.name for metric in judged(run.rules.metrics)}
        scores = [
            score
            for scored in run.answers
            for name, score in scored.scores.items()
            if name in by_judge and not (name == RUBRIC and scored.failed_a_check)
        ]
        return cls(
            run.currency,
            target=Spent.on(_billed(scored.answer for scored in asked)),
            judge=Spent.on(_billed(() if run.judge == LOCAL_JUDGE else scores)),
            simulator=Spent.on(s.simulator_usage for s in asked if s.simulator_usage),
            reused_scores=sum(isinstance(score, Score) and score.reused for score in scores),
        )

    @property
    def parts(self) -> dict[str, Spent]:
        return {"target": self.target, "judge": self.judge, "simulator": self.simulator}


def _billed(replies: Iterable[Answer | Score | Missing]) -> Iterable[Usage]:
    """A failed call and a reused score count only if they were billed."""
    for reply in replies:
        is_a_call = isinstance(reply, Answer) or (isinstance(reply, Score) and not reply.reused)
        if is_a_call or reply.usage.tokens:
            yield reply.usage
