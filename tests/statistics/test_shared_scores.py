"""The test of a drop where one score stands for several repeats."""

import random

import pytest

from baremo.history.regression import ScorePair, compare_metric, significance_levels
from baremo.statistics.permutation import p_of_drop
from baremo.statistics.shared_scores import weighted


def steady(before, after, answers="ab"):
    return ScorePair([before] * 5, [after] * 5, ([answers[0]] * 5, [answers[1]] * 5))


def test_scores_that_stand_alone_give_the_plain_test():
    pairs = [([2, 2, 1], [0, 1]), ([2, 1], [1, 0, 2])]
    alone = [weighted(pair, ([None] * len(pair[0]), [None] * len(pair[1]))) for pair in pairs[:1]]
    assert p_of_drop(pairs[1:], alone) == pytest.approx(p_of_drop(pairs))


def test_each_case_of_a_steady_bot_is_one_coin():
    found = compare_metric("rubric", [steady(2, 0)] * 3 + [steady(2, 2)] * 9, 0.05)
    assert (found.p_value, found.regressed, found.undecided) == (1 / 8, False, True)
    assert compare_metric("rubric", [steady(2, 0)] * 5, 0.05).regressed


def test_the_same_answer_is_no_evidence():
    found = compare_metric("rubric", [steady(2, 0, "aa")] * 12, 0.05)
    assert (found.p_value, found.regressed, found.undecided) == (1, False, False)


def test_a_failed_check_is_no_noise_of_the_judge():
    broken = ScorePair([2] * 5, [0] * 5, (["a"] * 5, [None] * 5), by_code=True)
    assert compare_metric("rubric", [broken] + [steady(2, 2)] * 9, 0.05).regressed


def test_a_noisy_judge_and_a_reworded_steady_bot_seldom_raise_an_alarm():
    dice = random.Random(0)

    def alarm():
        cases = [steady(*dice.choices((2, 1, 0), (7, 2, 1), k=2)) for _ in range(20)]
        return compare_metric("rubric", cases, 0.05).regressed

    assert sum(alarm() for _ in range(200)) <= 10


def test_variants_share_the_false_alarms():
    assert sum(significance_levels(["rubric", "bias"], 0.05 / 4)) == pytest.approx(0.0125)
