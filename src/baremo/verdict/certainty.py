"""Follows a run as its scores arrive, to tell when No-Go has become certain."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from baremo.domain.answers import ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.runs import Rules
from baremo.verdict.decide import fails_at_best
from baremo.verdict.scores import CaseScores

# Each look reads every case, so a large set is looked at after several failures, not after each.
_CASES_PER_FAILURE = 200


class Certainty:
    """`answers` has one for every case and repeat, with a Missing for whatever is to come."""

    def __init__(
        self, cases: Sequence[Case], answers: Iterable[ScoredAnswer], rules: Rules
    ) -> None:
        self._rules = rules
        self._answers = defaultdict[str, dict[int, ScoredAnswer]](dict)
        for scored in answers:
            self._answers[scored.case_id][scored.repeat] = scored
        self._scores = {case.id: self._scores_of(case) for case in cases}
        self._unseen_failures = 0

    def is_no_go_after(self, scored: ScoredAnswer) -> bool:
        self._answers[scored.case_id][scored.repeat] = scored
        scores = self._scores_of(self._scores[scored.case_id].case)
        self._scores[scored.case_id] = scores
        if all(each.could_be_perfect for each in scores.by_metric.values()):
            return False
        self._unseen_failures += 1
        is_due = self._unseen_failures * _CASES_PER_FAILURE >= len(self._scores)
        if not (is_due or scores.fails_critically(best_case=True)):
            return False
        self._unseen_failures = 0
        return fails_at_best(list(self._scores.values()), self._rules)

    def _scores_of(self, case: Case) -> CaseScores:
        return CaseScores.of(case, self._answers[case.id].values(), self._rules.metrics)
