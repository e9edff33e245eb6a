"""How much of the traffic has a case near it, and what the rest asks about."""

from collections.abc import Sequence

import numpy as np

from baremo.domain.health import Coverage, Topic
from baremo.stages.sample.noise import is_noise, unmasked_share
from baremo.stages.sample.picks import Question
from baremo.stages.sample.similarity import NEAR, Wording, similarities_in_context

_TOPICS = 5


def coverage_of(questions: Sequence[Question], cases: Sequence[Wording]) -> Coverage | None:
    """None if every question is noise."""
    real = [question for question in questions if not is_noise(question.text)]
    if not real:
        return None
    traffic = np.array([question.traffic for question in real])
    total = float(traffic.sum())
    pairwise, with_cases = similarities_in_context([question.wording for question in real], cases)
    near = pairwise >= NEAR
    left = np.where(with_cases.max(axis=1, initial=0) >= NEAR, 0, traffic)
    share = 1 - float(left.sum()) / total

    unmasked = np.array([unmasked_share(question.text) for question in real])
    topics: list[Topic] = []
    while len(topics) < _TOPICS and left.any():
        centre = int((near @ left * (left > 0) * unmasked**2).argmax())
        amount = float(near[centre] @ left)
        example = real[int((left * near[centre] * pairwise[centre]).argmax())].text
        topics.append(Topic(example, round(amount), amount / total))
        left[near[centre]] = 0
    return Coverage(share, round(total), tuple(topics))
