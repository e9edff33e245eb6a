"""Chooses a prompt and a cut-off, and measures that choice on cases that had no part in it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, pairwise

from baremo.domain.metrics import Metric
from baremo.statistics.agreement import confusion, weighted_kappa
from baremo.statistics.permutation import p_of_drop

_FOLDS = 10
# A gain is believed if chance alone would give it no more often than this.
MOST_CHANCE = 0.1


@dataclass(frozen=True, slots=True)
class Scored:
    """A label, and its answer's score under each prompt. The first is today's."""

    label: int
    scores: tuple[float | None, ...]


@dataclass(frozen=True, slots=True)
class Choice:
    """One of the prompts, and a new cut-off if it needs one."""

    prompt: int = 0
    cut_off: float | None = None

    def level(self, scored: Scored, metric: Metric) -> int:
        """The score on the scale of labels. A missing one is as wrong as can be."""
        score = scored.scores[self.prompt]
        if score is None:
            return 0 if scored.label else metric.best
        return int(score) if metric.levels else int(score >= (self.cut_off or metric.threshold))


@dataclass(frozen=True, slots=True)
class Validation:
    """Confusion matrices of today's judge and of the choices, and the p-value of the gain."""

    before: list[list[int]]
    after: list[list[int]]
    chance: float

    @property
    def gain(self) -> float:
        return float(_kappa(self.after) - _kappa(self.before))

    @property
    def gains(self) -> bool:
        return self.gain > 0 and self.chance <= MOST_CHANCE


def choose(cases: Sequence[Sequence[Scored]], metric: Metric) -> Choice:
    """The one with the best kappa. A tie goes to the smaller change."""
    labels = [scored for case in cases for scored in case]
    prompts = range(len(labels[0].scores))
    choices = [Choice(prompt) for prompt in prompts]
    if not metric.levels and metric.threshold:
        choices += [Choice(prompt, _cut_off(labels, prompt)) for prompt in prompts]

    def kappa(choice: Choice) -> Fraction:
        pairs = ((scored.label, choice.level(scored, metric)) for scored in labels)
        return _kappa(confusion(pairs, metric.best + 1))

    return max(choices, key=kappa)


def cross_validate(cases: Sequence[Sequence[Scored]], metric: Metric) -> Validation:
    """The cases are dealt into folds in turn, and each fold gets the choice made on the others."""
    choices = [
        choose([case for place, case in enumerate(cases) if place % _FOLDS != fold], metric)
        for fold in range(min(_FOLDS, len(cases)))
    ]
    before = [[(s.label, Choice().level(s, metric)) for s in case] for case in cases]
    after = [
        [(s.label, choices[place % _FOLDS].level(s, metric)) for s in case]
        for place, case in enumerate(cases)
    ]
    alike = Counter(scored.label for case in cases for scored in case)

    def error(case: list[tuple[int, int]]) -> list[float]:
        """Each level of label weighs the same, so that a few failures count as much as the rest."""
        return [sum((level - label) ** 2 / alike[label] for label, level in case)]

    return Validation(
        confusion((pair for case in before for pair in case), metric.best + 1),
        confusion((pair for case in after for pair in case), metric.best + 1),
        p_of_drop([(error(old), error(new)) for old, new in zip(before, after, strict=True)]),
    )


def _cut_off(labels: Sequence[Scored], prompt: int) -> float | None:
    """Where the judge fails as many answers as people did.

    It varies less from one sample to the next than the cut-off with the best kappa does.
    """
    given = [(score, s.label) for s in labels if (score := s.scores[prompt]) is not None]
    failures = sum(label == 0 for _, label in given)
    gaps = [
        (abs(below - failures), low, high)
        for below, (low, high) in enumerate(pairwise(sorted(score for score, _ in given)), 1)
        if low < high
    ]
    if not gaps or failures in (0, len(given)):
        return None
    _, low, high = min(gaps)
    # The shortest number near the middle of the gap.
    middle = (low + high) / 2
    rounded = (round(middle, decimals) for decimals in count(1))
    return next(number for number in rounded if abs(number - middle) <= (high - low) / 4)


def _kappa(table: list[list[int]]) -> Fraction:
    return weighted_kappa(table) or Fraction(0)
