import random

import pytest

from baremo.statistics.drift import recent_fall


def noisy(levels):
    dice = random.Random(0)
    return [level + dice.gauss(0, 0.03) for level in levels]


def test_a_slow_fall_is_found_and_sized():
    fall = recent_fall(noisy(1.9 - 0.005 * run for run in range(30)))
    assert (fall.points, fall.size) == (30, pytest.approx(0.145, abs=0.04))


def test_a_recent_fall_is_found_after_a_long_calm():
    assert recent_fall(noisy([1.8] * 1_000 + [1.8 - 0.01 * run for run in range(30)]))


@pytest.mark.parametrize(
    "series",
    [[], [2.0] * 50, noisy([1.8] * 50), noisy(1.5 + 0.01 * n for n in range(30)), [2, 1.9, 1.8]],
    ids=["empty", "flat", "noise", "rising", "too short"],
)
def test_nothing_else_is_drift(series):
    assert recent_fall(series) is None
