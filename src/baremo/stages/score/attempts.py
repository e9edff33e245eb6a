from dataclasses import dataclass

from baremo.domain.answers import Lost, Missing, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.metrics import Metric


@dataclass(frozen=True, slots=True)
class Attempt:
    """One case in one repeat: `written` as in its file, and `case` as target and judge get it.

    A `saved` answer is masked, so then `case` is masked too, and they stay comparable.
    """

    written: Case
    case: Case
    repeat: int
    metrics: tuple[Metric, ...]
    saved: ScoredAnswer | None = None


def stays_on_record(case: Case, scored: ScoredAnswer) -> bool:
    """Whether a resumed run keeps this, rather than asking the target again.

    A crash or a timeout is a result, and asking until it passes would be a false Go.
    """
    return not isinstance(scored.answer, Lost) or scored.failed_a_check or case.is_irreversible


def lacking(job: Attempt, scored: ScoredAnswer) -> list[Metric]:
    return [m for m in job.metrics if isinstance(scored.scores.get(m.name), Missing | None)]
