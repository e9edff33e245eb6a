import json
import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baremo.config.judge import CalibrationConfig
from baremo.stages.calibrate.rule import Assessment, ConfusionMatrix, assess
from baremo.statistics.agreement import confusion, kappa_interval, weighted_kappa

DEFAULTS = CalibrationConfig()


def result(table, missing=None, **config):
    return assess(ConfusionMatrix(table, missing or [0] * len(table)), CalibrationConfig(**config))


def test_kappa_matches_the_reference(shared_data):
    reference = json.loads((shared_data / "reference" / "statistics.json").read_text("utf-8"))
    two_levels = [case for case in reference["cohen_kappa"] if len(case["input"]["table"]) == 2]

    assert two_levels
    for case in [*reference["quadratic_weighted_kappa"], *two_levels]:
        assert float(weighted_kappa(case["input"]["table"])) == pytest.approx(
            case["value"]["kappa"]
        )


def test_kappa_by_hand():
    assert weighted_kappa([[4, 1], [1, 4]]) == Fraction(3, 5)
    assert weighted_kappa([[0, 0, 5], [0, 0, 0], [5, 0, 0]]) == -1
    assert weighted_kappa([[0, 0, 4], [0, 0, 0], [0, 0, 16]]) == 0
    assert weighted_kappa([[0, 0], [0, 9]]) is None


def test_the_interval_of_a_perfect_few_is_not_a_point():
    (low, high), (surer, _) = kappa_interval([[3, 0], [0, 7]]), kappa_interval([[30, 0], [0, 70]])

    assert low < 0.7 < 0.9 < surer < high == 1


def test_the_interval_covers_the_true_kappa():
    truth = [[20, 3, 2], [3, 12, 5], [1, 4, 50]]
    cells = [(i, j) for i in range(3) for j in range(3) for _ in range(truth[i][j])]
    chance = random.Random(1)
    samples = (confusion(chance.choices(cells, k=20), 3) for _ in range(40))

    covered = [low <= weighted_kappa(truth) <= high for low, high in map(kappa_interval, samples)]

    assert sum(covered) >= 35


def test_every_threshold_passes_when_it_is_met_exactly():
    assert result([[4, 1], [1, 4]]) == (Assessment.PASSED, [])
    for tighter in ({"min_agreement": 0.8001}, {"min_kappa": 0.6001}, {"max_forgiven": 0.1999}):
        outcome, shortfalls = result([[4, 1], [1, 4]], **tighter)
        assert (outcome, len(shortfalls)) == (Assessment.FAILED, 1)


def test_a_judge_that_always_says_2_fails_despite_its_agreement():
    assert result([[0, 0, 3], [0, 0, 0], [0, 0, 17]]) == (
        Assessment.FAILED,
        ["kappa is 0, under 0.6", "the judge forgives 3 of 3 failures, over 20%"],
    )


def test_a_failure_scored_1_is_forgiven():
    assert result([[2, 1, 0], [0, 5, 0], [0, 0, 12]]) == (
        Assessment.FAILED,
        ["the judge forgives 1 of 3 failures, over 20%"],
    )


@pytest.mark.parametrize(
    ("diagonal", "told"),
    [
        ((3, 3, 3), "9 labels and needs 10"),
        ((2, 0, 18), "2 labels at the worst mark"),
        ((9, 9, 2), "2 labels at the best mark"),
    ],
)
def test_too_few_labels(diagonal, told):
    outcome, (shortfall,) = result([[diagonal[i] * (i == j) for j in range(3)] for i in range(3)])

    assert outcome is Assessment.TOO_FEW_LABELS
    assert told in shortfall


def test_missing_scores_leave_it_undecided_only_where_they_could_save_it():
    assert result([[3, 0], [0, 7]], [2, 0])[0] is Assessment.UNDECIDED
    assert result([[3, 0], [0, 6]], [0, 1])[0] is Assessment.UNDECIDED
    assert result([[0, 5], [0, 7]], [1, 0])[0] is Assessment.FAILED
    assert result([[9, 0], [0, 9]], [1, 1])[0] is Assessment.PASSED


@given(
    st.lists(st.integers(3, 12), min_size=3, max_size=3),
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), max_size=3),
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=3),
)
def test_a_missing_score_never_helps(agreeing, others, lost):
    scored = [(level, level) for level in range(3) for _ in range(agreeing[level])] + others
    missing = [sum(label == level for label, _ in lost) for level in range(3)]
    matrix, whole = ConfusionMatrix(confusion(scored, 3), missing), confusion(scored + lost, 3)

    assert matrix.kappa <= weighted_kappa(whole)
    if assess(matrix, DEFAULTS)[0] is Assessment.PASSED:
        assert result(whole)[0] is Assessment.PASSED
        assert result(matrix.table)[0] is Assessment.PASSED
