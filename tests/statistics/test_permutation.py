import random
from itertools import combinations, product
from statistics import fmean

import pytest

from baremo.statistics.permutation import p_of_drop
from baremo.statistics.power import chance_to_catch, detectable_drop

STEADY = ([2] * 5, [2] * 5)


def exact_p(pairs):
    def differences(before, after):
        pooled = [*before, *after]
        for later in combinations(pooled, len(after)):
            yield fmean(later) - (sum(pooled) - sum(later)) / len(before)

    observed = sum(fmean(after) - fmean(before) for before, after in pairs)
    deals = product(*(list(differences(*pair)) for pair in pairs))
    return fmean(sum(deal) <= observed + 1e-9 for deal in deals)


@pytest.mark.parametrize(
    "pairs",
    [
        [([2, 2, 1], [1, 0, 2]), ([2, 1, 1], [1, 1, 0]), ([2, 2, 2], [2, 2, 1])],
        [([2, 2, 1, 2], [1]), ([2], [0, 2, 1]), ([1, 2], [2, 2])],
        [([0.9, 0.7], [0.6, 0.8]), ([0.3, 0.1], [0.2, 0.1]), ([1.0, 0.9], [0.7, 0.7])],
        [([2] * 7 + [0] * 2, [2] * 4 + [1] * 2 + [0] * 2)],
    ],
    ids=["equal repeats", "unequal repeats", "metrics", "too many deals to list"],
)
def test_it_agrees_with_listing_every_deal(pairs):
    assert p_of_drop(pairs) == pytest.approx(exact_p(pairs), abs=0.015)


def test_many_like_cases_are_dealt_as_one_by_one():
    assert p_of_drop([([1], [0])] * 60 + [([0], [1])] * 40) == pytest.approx(0.0284, abs=0.006)


def test_an_unchanged_or_better_target_is_no_drop():
    assert p_of_drop([STEADY] * 20) == 1
    assert p_of_drop([([0] * 5, [2] * 5)] * 3) == 1


def test_one_wholly_broken_case_is_found_among_steady_ones():
    assert p_of_drop([STEADY] * 500 + [([2] * 5, [0] * 5)]) < 0.01


def test_few_ways_to_deal_give_an_exact_p():
    assert p_of_drop([STEADY] * 20 + [([2] * 3, [0] * 3)]) == 0.05


def test_with_one_repeat_it_takes_five_falls():
    assert p_of_drop([([2], [0])] * 4) > 0.05 > p_of_drop([([2], [0])] * 5)


def test_order_does_not_matter():
    dice = random.Random(0)
    pairs = [(dice.choices(range(3), k=5), dice.choices(range(3), k=5)) for _ in range(20)]
    assert p_of_drop(pairs) == p_of_drop([(a[::-1], b[::-1]) for a, b in reversed(pairs)])


def test_an_unchanged_target_raises_few_alarms():
    dice = random.Random(0)

    def trial():
        cases = [[dice.random() for _ in range(3)] for _ in range(20)]
        return p_of_drop([[dice.choices(range(3), odds, k=5) for _ in "ab"] for odds in cases])

    assert sum(trial() <= 0.05 for _ in range(300)) <= 20


def test_more_cases_show_a_smaller_drop_and_noise_hides_one():
    noisy = ([2, 0, 2, 1, 2], [1, 2, 2, 0, 2])
    assert detectable_drop([STEADY] * 20, step=1) == pytest.approx(0.062, abs=0.001)
    assert detectable_drop([noisy] * 200, 1) < detectable_drop([noisy] * 20, 1) > 0.3


def test_five_repeats_catch_a_one_in_ten_failure_41_percent_of_the_time():
    assert round(chance_to_catch(0.1, 5), 2) == 0.41
