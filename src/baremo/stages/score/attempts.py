"""An attempt: one case in one repeat, and what stands for its answer until that is scored."""

from dataclasses import dataclass, replace

from baremo.domain.answers import Answer, CheckResult, Lost, Missing, Score, ScoredAnswer, Unasked
from baremo.domain.cases import Case
from baremo.domain.metrics import RUBRIC, Metric

_NOT_SCORED = Unasked("The run ended before the judge scored it.")
_NO_ANSWER = Missing("There is no answer to score.")
_UNASKED = Unasked("It was not asked, since No-Go was already certain.")


@dataclass(frozen=True, slots=True)
class Attempt:
    """`written` is the case as in its file, and `case` as target and judge get it.

    A `saved` answer is masked, so then `case` is masked too, and the two stay comparable.
    """

    written: Case
    case: Case
    repeat: int
    metrics: tuple[Metric, ...]
    saved: ScoredAnswer | None = None

    @property
    def case_to_mask_with(self) -> Case:
        return self.case if self.saved else self.written

    def awaiting_scores(self, scored: ScoredAnswer) -> ScoredAnswer:
        """The answer with a Missing for each score to come. A failed check settles the rubric."""
        absent = _NOT_SCORED if isinstance(scored.answer, Answer) else _NO_ANSWER
        scores = {metric.name: scored.scores.get(metric.name, absent) for metric in self.metrics}
        if RUBRIC in scores and scored.failed_a_check:
            failed = [f"{c.kind}: {c.explanation}" for c in scored.checks if c.passed is False]
            scores[RUBRIC] = Score(0, f"Failed check {'; '.join(failed)}")
        return replace(scored, scores=scores)

    def untried(self) -> ScoredAnswer:
        """What is known of it before the run reaches it."""
        checks = tuple(CheckResult(check.kind, None, "") for check in self.case.all_checks)
        unasked = ScoredAnswer(self.case.id, self.repeat, _UNASKED, checks)
        return self.awaiting_scores(self.saved or unasked)


def stays_on_record(case: Case, scored: ScoredAnswer) -> bool:
    """Whether a resumed run keeps this, rather than asking the target again.

    A crash or a timeout is a result, and asking until it passes would be a false Go.
    """
    if isinstance(scored.answer, Unasked):
        return False
    return not isinstance(scored.answer, Lost) or scored.failed_a_check or case.is_irreversible
