"""How often the statistics are right, on simulated targets whose truth is known. Seeded.

python benchmarks/simulation.py [--trials 2000]
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from statistics import fmean

import numpy as np
from scipy.special import stdtrit

from baremo.history.regression import significance_levels
from baremo.statistics.drift import recent_fall
from baremo.statistics.intervals import difference_interval, mean_interval, t_interval
from baremo.statistics.permutation import case_differences, p_of_drop
from baremo.statistics.power import detectable_drop

# A target is each case's chances of scoring 0, 1 and 2. A mix gives the share of each kind of case.
KINDS = np.array([[0, 0, 1], [0.02, 0.08, 0.9], [0.1, 0.35, 0.55], [0.7, 0.2, 0.1]])
MIXES = {
    "middling": (0.25, 0.3, 0.3, 0.15),
    "good": (0.5, 0.3, 0.15, 0.05),
    "near the top": (0.85, 0.1, 0.02, 0.03),
}
BESIDE_METRICS = significance_levels(["rubric", "faithfulness"])[0]
SCORES = np.arange(3)
Row = tuple[str, str, bool]


class Simulation:
    def __init__(self, trials: int) -> None:
        self.trials = trials
        self.random = np.random.default_rng(0)

    def target(self, mix: str, cases: int = 20) -> np.ndarray:
        return KINDS[self.random.choice(len(KINDS), cases, p=MIXES[mix])]

    def run(self, target: np.ndarray, repeats: int = 5) -> np.ndarray:
        draws = self.random.random((len(target), repeats, 1))
        return (draws > target.cumsum(axis=1)[:, None, :2]).sum(axis=2)

    def pairs(self, before: np.ndarray, after: np.ndarray, repeats: tuple[int, int] = (5, 5)):
        runs = self.run(before, repeats[0]).tolist(), self.run(after, repeats[1]).tolist()
        return list(zip(*runs, strict=True))

    def rates(self, trial: Callable[..., tuple], *arguments: object) -> np.ndarray:
        return np.mean([trial(*arguments) for _ in range(self.trials)], axis=0)


def dropped(target: np.ndarray, drop: float) -> np.ndarray:
    """Lower random answers by one level, often enough that the mean falls by `drop`."""
    falling = target[:, 1:] * drop / target[:, 1:].sum(axis=1).mean()
    return target - np.pad(falling, ((0, 0), (1, 0))) + np.pad(falling, ((0, 0), (0, 1)))


def broken(target: np.ndarray, cases: int) -> np.ndarray:
    worse = target.copy()
    worse[np.argsort(-(target @ SCORES), kind="stable")[:cases]] = (1, 0, 0)
    return worse


def alarms(pairs: list) -> tuple[bool, bool, bool]:
    """Alarm rates of the permutation test, alone and with other metrics, and of a t test."""
    differences = np.array(case_differences(pairs))
    reach = stdtrit(len(pairs) - 1, 0.95) * differences.std(ddof=1) / len(pairs) ** 0.5
    p_value = p_of_drop(pairs)
    return p_value <= 0.05, p_value <= BESIDE_METRICS, differences.mean() + reach < 0


def false_alarms(simulation: Simulation) -> Iterator[Row]:
    def trial(mix: str, cases: int, repeats: tuple[int, int]) -> tuple[bool, ...]:
        target = simulation.target(mix, cases)
        return alarms(simulation.pairs(target, target, repeats))

    sizes = [(20, (5, 5)), (100, (5, 5)), (20, (1, 1)), (20, (5, 2))]
    for mix in MIXES:
        for cases, repeats in sizes:
            ours, _, paired = simulation.rates(trial, mix, cases, repeats)
            label = f"false alarms, {mix}, {cases} cases, repeats {repeats}"
            yield label, f"{ours:.1%} (paired t {paired:.1%})", ours <= 0.05


def detection(simulation: Simulation) -> Iterator[Row]:
    def trial(mix: str, harm: Callable[..., np.ndarray], size: float) -> tuple[bool, ...]:
        target = simulation.target(mix)
        return alarms(simulation.pairs(target, harm(target, size)))

    for mix in MIXES:
        for label, harm, size in (("a drop of 0.15", dropped, 0.15), ("2 broken cases", broken, 2)):
            ours, beside, paired = simulation.rates(trial, mix, harm, size)
            figures = f"{ours:.1%} (beside metrics {beside:.1%}, paired t {paired:.1%})"
            yield f"finds {label}, {mix}, 20 cases", figures, beside >= paired - 0.05


def stated_drop(simulation: Simulation) -> Iterator[Row]:
    def trial(mix: str) -> tuple[float, bool]:
        target = simulation.target(mix)
        drop = detectable_drop(simulation.pairs(target, target), step=1)
        return drop, p_of_drop(simulation.pairs(target, dropped(target, drop))) <= 0.05

    for mix in MIXES:
        drop, found = simulation.rates(trial, mix)
        yield f"finds the drop it says it can, {mix}", f"{found:.1%} (of {drop:.2f})", found >= 0.75


def coverage(simulation: Simulation) -> Iterator[Row]:
    def trial(mix: str, cases: int, repeats: int) -> tuple[bool, bool, bool]:
        target, truth = simulation.target(mix, cases), MIXES[mix] @ KINDS @ SCORES
        means = simulation.run(target, repeats).mean(axis=1).tolist()
        # One case in ten breaks altogether: the hardest kind of difference to cover.
        worse = np.where(simulation.random.random((cases, 1)) < 0.1, (1, 0, 0), target)
        differences = case_differences(simulation.pairs(target, worse, (repeats, repeats)))
        spans = mean_interval(means, 2), t_interval(means), difference_interval(differences, 2)
        truths = truth, truth, -0.1 * truth
        return tuple(low <= at <= high for (low, high), at in zip(spans, truths, strict=True))

    for mix in MIXES:
        for cases, repeats in ((20, 1), (20, 5), (50, 5), (200, 5)):
            ours, plain, difference = simulation.rates(trial, mix, cases, repeats)
            figures = f"mean {ours:.1%} (plain t {plain:.1%}), difference {difference:.1%}"
            label = f"coverage, {mix}, {cases} cases x {repeats}"
            yield label, figures, min(ours, difference) >= 0.93


def drift(simulation: Simulation) -> Iterator[Row]:
    def trial(runs: int, fall: float) -> tuple[bool, bool]:
        target = simulation.target("good")
        targets = [dropped(target, size) for size in np.linspace(0, fall, runs)]
        means = [fmean(simulation.run(each).flat) for each in targets]
        return recent_fall(means) is not None, p_of_drop(simulation.pairs(*targets[-2:])) <= 0.05

    for runs in (30, 120):
        alarm, _ = simulation.rates(trial, runs, 0)
        yield f"false drift, {runs} runs", f"{alarm:.1%}", alarm <= 0.05
    found, single = simulation.rates(trial, 30, 0.15)
    figures = f"{found:.1%} (the last comparison alone {single:.1%})"
    yield "finds a drift of 0.15 over 30 runs", figures, found >= 0.8


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2_000)
    trials = parser.parse_args().trials
    missed = 0
    for study in (false_alarms, detection, stated_drop, coverage, drift):
        for label, figures, met in study(Simulation(trials)):
            print(f"{label:<58} {figures}{'' if met else '  MISSED'}", flush=True)
            missed += not met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
