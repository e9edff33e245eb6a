"""The mark that counts for an answer, once checks and overrules have had their say."""

from baremo.domain.answers import Missing, ScoredAnswer
from baremo.domain.metrics import RUBRIC


def effective_score(scored: ScoredAnswer, metric: str) -> float | None:
    """None where the score is missing, or the metric does not apply (it is not in `scores`)."""
    score = scored.scores.get(metric)
    if score is None:
        return None
    if metric == RUBRIC and scored.failed_a_check:
        return 0.0
    for overrule in reversed(scored.overrules):
        if overrule.metric == metric:
            return overrule.value
    return None if isinstance(score, Missing) else score.value


def checks_score(scored: ScoredAnswer) -> float | None:
    """1 if every check passed, 0 if one failed, None if there was no answer to check."""
    if scored.failed_a_check:
        return 0.0
    unknown = isinstance(scored.answer, Missing) and scored.checks
    return None if unknown else 1.0
