import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from baremo.statistics.intervals import (
    clopper_pearson,
    difference_interval,
    mean_interval,
    t_interval,
    wilson,
)
from baremo.statistics.permutation import p_of_drop
from baremo.statistics.student import critical_t


@pytest.fixture
def reference(shared_data):
    return json.loads((shared_data / "reference" / "statistics.json").read_text("utf-8"))


def test_t_agrees_with_scipy_on_both_sides_of_the_expansion():
    for freedom in [*range(1, 60), 1_000, 100_000]:
        assert critical_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=1e-7)


@pytest.mark.parametrize(("interval", "method"), [(wilson, "wilson"), (clopper_pearson, "exact")])
@pytest.mark.parametrize(("successes", "n"), [(0, 7), (3, 7), (7, 7), (180, 200)])
def test_intervals_of_a_share_agree_with_scipy(interval, method, successes, n):
    expected = stats.binomtest(successes, n).proportion_ci(method=method)
    assert interval(successes, n) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("interval", [wilson, clopper_pearson])
def test_intervals_of_a_share_agree_with_the_reference(reference, interval):
    for case in reference[interval.__name__]:
        expected = case["value"]["low"], case["value"]["high"]
        assert interval(**case["input"]) == pytest.approx(expected, abs=1e-9)


def test_the_t_interval_agrees_with_the_reference(reference):
    for case in reference["paired_t"]:
        differences = [a - b for a, b in zip(case["input"]["a"], case["input"]["b"], strict=True)]
        expected = case["value"]["low"], case["value"]["high"]
        assert t_interval(differences) == pytest.approx(expected)


def test_with_one_repeat_the_permutation_test_is_the_reference_sign_test(reference):
    for case in reference["mcnemar_exact_and_sign_test"]:
        pairs = [([1], [0])] * case["input"]["b"] + [([0], [1])] * case["input"]["c"]
        assert p_of_drop(pairs) == pytest.approx(case["value"]["p_b_greater"], abs=0.015)


def test_a_perfect_set_still_has_an_interval():
    low, high = mean_interval([2.0] * 20, best=2)
    assert (low, high) == (pytest.approx(t_interval([2.0] * 21 + [0.0])[0]), 2)
    assert low == pytest.approx(1.72, abs=0.005)


def test_no_difference_still_has_an_interval():
    assert difference_interval([0.0] * 20, best=2) == pytest.approx((-0.274, 0.274), abs=0.001)


@given(st.lists(st.floats(0, 2), min_size=1, max_size=50))
def test_the_interval_holds_the_mean_and_keeps_to_the_scale(means):
    low, high = mean_interval(means, best=2)
    assert 0 <= low <= sum(means) / len(means) + 1e-12 <= high + 2e-12 <= 2 + 2e-12
