"""A run seen one case at a time, for whatever shows or compares cases."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from baremo.domain.answers import Missing, Score, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.metrics import RUBRIC, Metric
from baremo.domain.runs import Run
from baremo.domain.verdicts import CaseResult
from baremo.verdict.scores import checks_score, effective_score
from baremo.verdict.tally import CHECKS, exact


@dataclass(frozen=True)
class CaseRecord:
    case: Case
    result: CaseResult
    answers: list[ScoredAnswer]
    metrics: tuple[Metric, ...]

    @cached_property
    def scores(self) -> dict[str, list[float | None]]:
        """Each repeat's mark on each metric that applies, and on the checks if there are any."""
        marks = defaultdict(list)
        for scored in self.answers:
            for name in scored.scores:
                marks[name].append(effective_score(scored, name))
            if scored.checks:
                marks[CHECKS.name].append(checks_score(scored))
        return dict(marks)

    def mean(self, metric: str) -> float | None:
        had = [value for value in self.scores.get(metric, ()) if value is not None]
        return fmean(had) if had else None

    @property
    def holds(self) -> bool | None:
        """It passed, and its mean meets the rubric's threshold. None if missing scores decide."""
        rubric = next((metric for metric in self.metrics if metric.name == RUBRIC), None)
        if self.result.passed is False or rubric is None or RUBRIC not in self.scores:
            return self.result.passed
        marks = self.scores[RUBRIC]
        lowest = sum(value or 0 for value in marks)
        needed = exact(rubric.threshold) * len(marks)
        if lowest + marks.count(None) * rubric.best < needed:
            return False
        return self.result.passed if lowest >= needed else None

    @property
    def worst(self) -> ScoredAnswer:
        return min(self.answers, key=self._merit)

    @property
    def best(self) -> ScoredAnswer:
        return max(self.answers, key=self._merit)

    def margins(self, scored: ScoredAnswer) -> dict[str, float]:
        """How far each mark is above its threshold, as a share of the scale."""
        marks = ((metric, effective_score(scored, metric.name)) for metric in self.metrics)
        return {m.name: (value - m.threshold) / m.best for m, value in marks if value is not None}

    def explanation(self, scored: ScoredAnswer) -> str:
        """Why the answer stands as it does: its failed checks, or else its weakest score."""
        if isinstance(scored.answer, Missing) and not (
            scored.answer.turns and scored.failed_a_check
        ):
            return scored.answer.cause
        if failed := [check for check in scored.checks if check.passed is False]:
            return " ".join(check.explanation or check.kind.value for check in failed)
        margins = self.margins(scored)
        if not margins:
            return next((s.cause for s in scored.scores.values() if isinstance(s, Missing)), "")
        weakest = min(margins, key=margins.__getitem__)
        overruled = [overrule for overrule in scored.overrules if overrule.metric == weakest]
        if overruled:
            return f"{overruled[-1].by}: {overruled[-1].reason}"
        score = scored.scores[weakest]
        return score.explanation if isinstance(score, Score) else score.cause

    def _merit(self, scored: ScoredAnswer) -> tuple[bool, float]:
        # An answer without marks lies between those that fail and those that pass.
        return not scored.failed_a_check, min(self.margins(scored).values(), default=-1e-12)


def case_records(run: Run) -> dict[str, CaseRecord]:
    """By id, in the run's order."""
    answers = defaultdict(list)
    for scored in sorted(run.answers, key=lambda scored: scored.repeat):
        answers[scored.case_id].append(scored)
    cases = {case.id: case for case in run.cases}
    return {
        result.id: CaseRecord(cases[result.id], result, answers[result.id], run.rules.metrics)
        for result in run.outcome.cases
    }
