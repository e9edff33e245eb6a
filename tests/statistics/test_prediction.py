import runpy
from math import comb
from pathlib import Path

import pytest

from baremo.statistics.prediction import Unit, estimate

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/human_estimate.py"))
# How many answers have each (label, score).
LENIENT = {(2, 2): 70, (1, 1): 9, (1, 2): 8, (0, 0): 9, (0, 1): 2, (0, 2): 2}
HARSH = {(2, 2): 62, (2, 1): 10, (2, 0): 3, (1, 1): 10, (1, 0): 5, (0, 0): 10}
FAULTLESS = {(2, 2): 75, (1, 1): 15, (0, 0): 10}
UNLABELLED = {(None, 2): 7800, (None, 1): 1200, (None, 0): 1000}


def units(*counts):
    """Answers of equal weight, drawn in the order in which they are listed."""
    pairs = [pair for some in counts for pair, count in some.items() for _ in range(count)]
    size = len(pairs)
    return [
        Unit(1 / size, score, n / (size + 1), label) for n, (label, score) in enumerate(pairs, 1)
    ]


# From ppi-python 0.2.3: ppi_mean_pointestimate and ppi_mean_ci, with lam=1 and alpha=0.05, and
# with the scores of the whole run as Yhat_unlabeled.
@pytest.mark.parametrize(
    ("labelled", "mean", "interval"),
    [
        (LENIENT, 1.54143, (1.50422, 1.57864)),
        (HARSH, 1.87857, (1.83507, 1.92208)),
        (FAULTLESS, 1.67857, (1.6662, 1.69094)),
    ],
)
def test_it_agrees_with_ppi_python(labelled, mean, interval):
    found = estimate(units(*[labelled] * 5, UNLABELLED), 2, 1.6)

    assert found.mean == pytest.approx(mean, abs=1e-5)
    assert found.interval == pytest.approx(interval, abs=0.003)


@pytest.mark.parametrize("judge", ["lenient", "harsh", "noisy", "errs rarely"])
def test_the_interval_covers_the_truth_from_30_labels(judge):
    found = BENCHMARK["simulate"](BENCHMARK["SCENARIOS"][judge], 30, trials=100)

    assert found.coverage >= 0.93
    assert abs(found.bias) < 0.02
    assert judge != "errs rarely" or found.coverage_of_plain_normal < 0.7


def test_answers_that_weigh_more_do_not_bias_it():
    found = BENCHMARK["simulate"](BENCHMARK["SCENARIOS"]["lenient, uneven weights"], 30, trials=100)

    assert found.coverage >= 0.93
    assert abs(found.bias) < 0.01


@pytest.mark.parametrize("size", [33, 60, 300])
def test_it_covers_exactly_whatever_share_of_failures_the_judge_forgives(size):
    seen = [{(0, 2): wrong, (2, 2): 30 - wrong, (None, 2): size - 30} for wrong in range(31)]
    intervals = [estimate(units(counts), 2, 0).interval for counts in seen]

    for failures in range(size + 1):
        truth = round(2 - 2 * failures / size, 12)
        covering = (wrong for wrong, (low, high) in enumerate(intervals) if low <= truth <= high)
        draws = sum(comb(failures, k) * comb(size - failures, 30 - k) for k in covering)
        assert draws / comb(size, 30) >= 0.93


def test_labelling_everything_gives_the_exact_mean():
    found = estimate(units({(2, 2): 24, (0, 2): 6}), 2, 1.6)

    assert (found.mean, found.interval, found.more_labels) == (1.6, (1.6, 1.6), 0)


def test_as_many_more_labels_as_it_asks_for_settle_it():
    def after(tens):
        return estimate(units({(2, 2): 9 * tens, (0, 2): tens, (None, 2): 500 - 10 * tens}), 2, 1.6)

    needed = 30 + after(3).more_labels

    assert after(needed // 10 + 1).interval[0] >= 1.6 > after((needed - 1) // 10).interval[0]


def test_a_skipped_answer_counts_at_its_worst_and_its_best():
    def with_one(label):
        return estimate(units({(label, 2): 1}, FAULTLESS, {(None, 2): 200}), 2, 1.6)

    skipped = with_one(None)

    assert (skipped.labels, skipped.skipped, skipped.mean) == (100, 1, with_one(2).mean)
    assert skipped.interval == (with_one(0).interval[0], with_one(2).interval[1])
