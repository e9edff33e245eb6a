"""How often the human estimate's interval holds the truth, on simulated runs and judges. Seeded.

python benchmarks/human_estimate.py [--trials 2000]
"""

import argparse
import math
import random
import sys
from dataclasses import dataclass, replace
from statistics import fmean, pstdev

from baremo.statistics.prediction import Unit, estimate

TARGET = 0.93
LABELS = (30, 60, 120)
ON_RUBRIC, ON_METRIC = (0.1, 0.15, 0.75), (0.25, 0.75)


@dataclass(frozen=True)
class Scenario:
    """`truth` has the share of each label, and `judge` the chance of each score given a label."""

    truth: tuple[float, ...]
    judge: tuple[tuple[float, ...], ...]
    answers: int = 300
    # Whether some answers weigh more, as those that come back the same in every repeat do.
    uneven: bool = False
    # The chance that the person skips an answer that the judge got wrong.
    skips: float = 0


LENIENT = Scenario(ON_RUBRIC, ((0.8, 0.1, 0.1), (0, 0.6, 0.4), (0, 0, 1)))
SCENARIOS = {
    "lenient": LENIENT,
    "harsh": Scenario(ON_RUBRIC, ((1, 0, 0), (0.3, 0.7, 0), (0.03, 0.12, 0.85))),
    "noisy": Scenario(ON_RUBRIC, ((0.75, 0.2, 0.05), (0.15, 0.7, 0.15), (0.03, 0.12, 0.85))),
    "errs rarely": Scenario(ON_RUBRIC, ((0.75, 0, 0.25), (0, 1, 0), (0, 0, 1))),
    "always says 2": Scenario(ON_RUBRIC, ((0, 0, 1),) * 3),
    "scores at random": Scenario(ON_RUBRIC, (ON_RUBRIC,) * 3),
    "lenient, on a metric": Scenario(ON_METRIC, ((0.8, 0.2), (0, 1))),
    "harsh, on a metric": Scenario(ON_METRIC, ((1, 0), (0.12, 0.88))),
    "noisy, on a metric": Scenario(ON_METRIC, ((0.85, 0.15), (0.1, 0.9))),
    "lenient, uneven weights": replace(LENIENT, uneven=True),
    "lenient, 130 answers": replace(LENIENT, answers=130),
    "lenient, hard ones skipped": replace(LENIENT, skips=0.5),
}


@dataclass(frozen=True)
class Result:
    coverage: float
    bias: float
    width: float
    width_of_labels_alone: float
    coverage_of_plain_normal: float


def simulate(scenario: Scenario, labels: int, trials: int) -> Result:
    rng = random.Random(0)
    return Result(
        *map(fmean, zip(*(_trial(scenario, labels, rng) for _ in range(trials)), strict=True))
    )


def _trial(scenario: Scenario, labels: int, rng: random.Random) -> tuple[float, ...]:
    run, best = _run(scenario, rng), len(scenario.truth) - 1
    truth = math.fsum(unit.weight * unit.label for unit in run)
    seen = [
        replace(unit, label=None)
        if unit.label != unit.score and rng.random() < scenario.skips
        else unit
        for unit in run[:labels]
    ]
    seen += [Unit(unit.weight, unit.score, unit.lot) for unit in run[labels:]]
    found = estimate(seen, best, threshold=0)
    # A judge that gives every answer the same score adds nothing to the labels.
    alone = estimate([Unit(u.weight, 0, u.lot, u.label) for u in seen], best, threshold=0).interval
    errors = [unit.label - unit.score for unit in seen if unit.label is not None]
    low, high = found.interval
    return (
        low - 1e-9 <= truth <= high + 1e-9,
        found.mean - truth,
        high - low,
        alone[1] - alone[0],
        abs(found.mean - truth) <= 1.96 * pstdev(errors) / math.sqrt(len(errors)) + 1e-9,
    )


def _run(scenario: Scenario, rng: random.Random) -> list[Unit]:
    """Every answer with its true label, in the order of the draw."""
    levels = range(len(scenario.truth))
    labels = rng.choices(levels, scenario.truth, k=scenario.answers)
    # Good answers repeat more often than bad ones, so a draw that ignored weights would be biased.
    weights = [rng.choice((1, 5, 25)[: 1 + label]) if scenario.uneven else 1 for label in labels]
    total = sum(weights)
    units = [
        Unit(weight / total, rng.choices(levels, scenario.judge[label])[0], 1 - rng.random(), label)
        for weight, label in zip(weights, labels, strict=True)
    ]
    return sorted(units, key=lambda unit: -unit.priority)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    print("| judge | labels | covers | bias | width | labels alone | plain normal covers |")
    print("|---|---|---|---|---|---|---|")
    lowest = 1.0
    for name, scenario in SCENARIOS.items():
        for labels in LABELS:
            found = simulate(scenario, labels, trials)
            lowest = min(lowest, found.coverage)
            print(
                f"| {name} | {labels} | {found.coverage:.1%} | {found.bias:+.3f} "
                f"| {found.width:.2f} | {found.width_of_labels_alone:.2f} "
                f"| {found.coverage_of_plain_normal:.1%} |"
            )
    return int(lowest < TARGET)


if __name__ == "__main__":
    sys.exit(main())
