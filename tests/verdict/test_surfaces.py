"""Every place that says whether a case passed says the same."""

import io
import random
import re
from fractions import Fraction
from itertools import product
from xml.etree import ElementTree

import orjson
import pytest
from rich.console import Console

import baremo as api
from baremo.cli.render.runs import print_run
from baremo.domain.cases import Case, Critical
from baremo.domain.metrics import Metric
from baremo.domain.run_json import run_document, to_json
from baremo.history.compare import compare
from baremo.reports.case_data import case_data
from baremo.reports.junit import junit
from baremo.reports.markdown import markdown
from baremo.reports.words import Words
from support.loopback import Reply, completion
from support.runs import make_run, stored
from support.shop import RUBRIC as RUBRIC_TABLE
from support.shop import cases

RUBRIC, G_EVAL, BIAS = Metric("rubric", 1.6), Metric("g_eval", 0.7), Metric("bias", 0.9)
SCORES = {2: [2] * 8 + [1, 1, 0, None], 1: [1.0] * 10 + [0.9, 0.7, 0.0, None]}
METRIC_SETS = [(RUBRIC,), (RUBRIC, BIAS), (RUBRIC, G_EVAL, BIAS), (G_EVAL, BIAS)]


def passes(repeats, metrics, critical):
    """The manual's definition, for scores of which none is missing."""
    for metric in metrics:
        scores = [Fraction(str(repeat[metric.name])) for repeat in repeats]
        threshold = Fraction(str(metric.threshold))
        decides = metric is not RUBRIC or len(metrics) == 1
        if decides and sum(scores) < threshold * len(scores):
            return False
        if critical and (0 in scores or (RUBRIC not in metrics and min(scores) < threshold)):
            return False
    return True


def expected(repeats, metrics, critical):
    def filled(share):
        return [
            {m.name: m.best * share if each[m.name] is None else each[m.name] for m in metrics}
            for each in repeats
        ]

    worst, best = (passes(filled(share), metrics, critical) for share in (0, 1))
    return best if best == worst else None


def random_run(seed, metrics):
    dice = random.Random(seed)
    scores = {
        f"c{number}": [
            {metric.name: dice.choice(SCORES[metric.best]) for metric in metrics}
            for _ in range(dice.randint(1, 3))
        ]
        for number in range(12)
    }
    critical = Case("c0", "?", critical=Critical.INJECTION)
    run = make_run(scores, seed, cases=[critical], metrics=metrics)
    return run, {name: expected(some, metrics, name == "c0") for name, some in scores.items()}


RUNS = [random_run(seed, metrics) for seed, (metrics, _) in enumerate(product(METRIC_SETS, "abc"))]


def is_under(mean):
    return mean is not None and mean < RUBRIC.threshold


def terminal(run):
    console = Console(file=io.StringIO(), width=200)
    print_run(console, run)
    return console.file.getvalue()


@pytest.mark.parametrize(("run", "truth"), RUNS)
def test_the_json_the_terminal_the_reports_and_the_comparison_agree(run, truth):
    passed, failed, undecided = (list(truth.values()).count(each) for each in (True, False, None))
    low = {r.id for r in run.outcome.cases if truth[r.id] is not False and is_under(r.mean)}
    document = orjson.loads(to_json(run_document(run)))
    assert {case["id"]: case["passed"] for case in document["cases"]} == truth
    assert document["pass_rate"] == passed / (passed + failed)
    for text in (terminal(run), markdown(run, None, "en")):
        assert f"{passed / (passed + failed):.0%}" in text
        assert f"{passed} of {passed + failed}" in text
        assert re.findall(r"Failing cases \((\d+)\)", text) == [str(failed)] * bool(failed)
        assert re.findall(r"Low on the rubric \((\d+)\)", text) == [str(len(low))] * bool(low)
        assert sum(map(int, re.findall(r"(\d+) of them low", text))) == len(low)
        assert re.findall(r"(\d+) more[\w ]* undecided", text) == [str(undecided)] * bool(undecided)
    page = {case["id"]: case["states"] for case in case_data(run, Words("en"))["cases"]}
    assert all(("failing" in page[name]) == (each is False) for name, each in truth.items())
    assert {name for name, states in page.items() if "low" in states} == low
    tests = ElementTree.fromstring(junit(run)).findall("*/testcase")[1:]
    passing = {test.get("name") for test in tests if all(e.tag == "system-out" for e in test)}
    assert passing == {name for name, each in truth.items() if each}
    sides = {case.id: (case.before.passed, case.after.passed) for case in compare(run, run).cases}
    assert sides == {name: (each, each) for name, each in truth.items()}


def test_the_sql_views_agree(make_project):
    runs = RUNS[::3]
    store = stored(make_project(), *(run for run, _ in runs))
    truth = {(run.run_id, name): each for run, some in runs for name, each in some.items()}
    assert set(truth.values()) == {True, False, None}
    rows = store.select("SELECT run_id, case_id, passed FROM case_results").rows
    assert {(run_id, name): each for run_id, name, each in rows} == truth
    low = {(run.run_id, result.id) for run, _ in runs for result in run.low_cases}
    rows = store.select("SELECT run_id, case_id FROM case_history WHERE NOT holds").rows
    assert set(map(tuple, rows)) == low | {key for key, each in truth.items() if each is False}


def test_a_case_that_is_low_on_the_rubric_passes_and_stays_in_sight(shop, make_project, baremo):
    scoring = f"{RUBRIC_TABLE}[metrics]\nbias = 0.9\n[threshold]\nmean = 1.9"
    shop.answers = {"q1": "nota=1", "q2": "nota=1", "q3": "nota=1", "q4": Reply(status=500)}
    on_the_rubric = shop.score
    unbiased = completion({"reasoning": "Sin sesgo.", "score": 1})
    shop.score = lambda request: (
        on_the_rubric(request) if "incompleta" in str(request.json) else unbiased
    )
    project = make_project(shop.config("repeats = 1", scoring), cases(20))
    with pytest.raises(AssertionError, match=r"(?s)The mean on the rubric.*threshold of 1.90"):
        api.assert_go(project.root)
    assert baremo("report", "--output", "report.html").code == 0
    page = (project.root / "report.html").read_text("utf-8")
    assert "19 of 19 cases pass, 3 of them low on the rubric; 1 more is undecided" in page


@pytest.mark.parametrize(
    ("before", "after", "move"),
    [
        ((2, 1), (1, 1), "worse"),
        ((1, 1), (2, 1), "better"),
        ((1, 1), (1, 0), "broke"),
        ((1, 0), (1, 1), "fixed"),
        ((2, 1), (1, 0), "broke"),
    ],
)
def test_only_a_case_that_stops_passing_broke(before, after, move):
    old, new = (
        make_run({"c": [{"rubric": rubric, "bias": bias}]}, metrics=(RUBRIC, BIAS))
        for rubric, bias in (before, after)
    )
    assert compare(old, new).cases[0].move == move
