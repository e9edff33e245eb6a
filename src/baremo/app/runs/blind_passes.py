"""Version 0.1.0 could store two different values as one placeholder, hiding a wrong answer."""

from collections.abc import Sequence
from dataclasses import replace

from baremo.domain.answers import Answer, Missing, Score, ScoredAnswer
from baremo.domain.runs import Run
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.store.store import Store
from baremo.verdict.scores import effective_score

_BLURRING_VERSION = "0.1.0"
_BLURRED = Missing("It failed before, and its masked text may hide why. Make a new run.")


def without_blind_passes(
    store: Store, old: Run, answers: Sequence[ScoredAnswer]
) -> list[ScoredAnswer]:
    """A failed answer that shares a placeholder with its reference cannot score higher now."""
    origin = old.rescored_from
    first = store.runs.load(origin) if origin and origin in store.runs.ids() else old
    if first.baremo_version != _BLURRING_VERSION:
        return list(answers)
    wanted = {c.id: _placeholders(*c.expected, c.criteria or "", *c.context) for c in first.cases}
    blurred = {
        (scored.case_id, scored.repeat): scored
        for scored in first.answers
        if isinstance(scored.answer, Answer)
        and _placeholders(scored.answer.text) & wanted[scored.case_id]
    }
    return [
        _held(first, then, now) if (then := blurred.get((now.case_id, now.repeat))) else now
        for now in answers
    ]


def _held(first: Run, then: ScoredAnswer, now: ScoredAnswer) -> ScoredAnswer:
    scores = dict(now.scores)
    for metric in first.rules.metrics:
        was, score = effective_score(then, metric.name), scores.get(metric.name)
        failed = was is not None and was < metric.threshold
        if failed and isinstance(score, Score) and score.value > (was or 0):
            scores[metric.name] = replace(_BLURRED, usage=score.usage)
    return replace(now, scores=scores)


def _placeholders(*texts: str) -> set[str]:
    return {held[0] for text in texts for held in PLACEHOLDER.finditer(text)}
