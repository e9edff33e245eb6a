"""Every place that says whether a case passed says the same."""

import io
import random
import re
from dataclasses import replace
from fractions import Fraction
from itertools import product
from xml.etree import ElementTree

import orjson
import pytest
from rich.console import Console

import baremo as api
from baremo.cli.render.runs import print_run
from baremo.domain.cases import Case, Critical
from baremo.domain.errors import InputError
from baremo.domain.metrics import Metric
from baremo.domain.run_json import run_document, to_json
from baremo.domain.verdicts import Verdict
from baremo.history.compare import compare
from baremo.history.run_files import read_run_file
from baremo.reports.case_data import case_data
from baremo.reports.junit import junit
from baremo.reports.markdown import markdown
from baremo.reports.words import Words
from support.loopback import completion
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
        if sum(scores) < threshold * len(scores):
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


def terminal(run):
    console = Console(file=io.StringIO(), width=200)
    print_run(console, run)
    return console.file.getvalue()


@pytest.mark.parametrize(("run", "truth"), RUNS)
def test_the_json_the_terminal_the_reports_and_the_comparison_agree(run, truth):
    passed, failed, undecided = (list(truth.values()).count(each) for each in (True, False, None))
    document = orjson.loads(to_json(run_document(run)))
    assert {case["id"]: case["passed"] for case in document["cases"]} == truth
    assert document["pass_rate"] == passed / (passed + failed)
    for text in (terminal(run), markdown(run, None, "en")):
        assert f"{passed / (passed + failed):.0%}" in text
        assert f"{passed} of {passed + failed}" in text
        assert re.findall(r"Failing cases \((\d+)\)", text) == [str(failed)] * bool(failed)
        assert re.findall(r"(\d+) more[\w ]* undecided", text) == [str(undecided)] * bool(undecided)
    page = {
        case["id"]: "failing" in case["states"] for case in case_data(run, Words("en"))["cases"]
    }
    assert page == {name: each is False for name, each in truth.items()}
    tests = ElementTree.fromstring(junit(run)).iter("testcase")
    clean = {test.get("name") for test in tests if len(test) == 0}
    assert clean == {name for name, each in truth.items() if each}
    sides = {case.id: (case.before.passed, case.after.passed) for case in compare(run, run).cases}
    assert sides == {name: (each, each) for name, each in truth.items()}


def test_the_sql_views_agree(make_project):
    runs = RUNS[::3]
    store = stored(make_project(), *(run for run, _ in runs))
    truth = {(run.run_id, name): each for run, some in runs for name, each in some.items()}
    assert set(truth.values()) == {True, False, None}
    for column, view in (("passed", "case_results"), ("holds", "case_history")):
        rows = store.select(f"SELECT run_id, case_id, {column} FROM {view}").rows
        assert {(run_id, name): each for run_id, name, each in rows} == truth


def test_a_low_mean_on_the_rubric_fails_a_case_whose_metrics_pass(shop, make_project, baremo):
    scoring = f"{RUBRIC_TABLE}[metrics]\nbias = 0.9\n[threshold]\npass_rate = 0.9"
    shop.answers = {"q1": "nota=1", "q2": "nota=1", "q3": "nota=1", "q4": "sin nota"}
    on_the_rubric = shop.score
    unbiased = completion({"reasoning": "Sin sesgo.", "score": 1})
    shop.score = lambda request: (
        on_the_rubric(request) if "incompleta" in str(request.json) else unbiased
    )
    project = make_project(shop.config("repeats = 1", scoring), cases(20))
    with pytest.raises(AssertionError, match=r"(?s)pass rate.*failing: q1.*q2.*q3$"):
        api.assert_go(project.root)
    assert baremo("report", "--output", "report.html").code == 0
    page = (project.root / "report.html").read_text("utf-8")
    assert "84%" in page and "16 of 19 cases pass; 1 more is undecided" in page


def test_a_file_decided_under_the_earlier_rule_is_still_a_baseline(tmp_path):
    scores = {"low": [{"rubric": 1, "bias": 1}], "good": [{"rubric": 2, "bias": 1}]}
    run = make_run(scores | {"also": scores["good"]}, metrics=(RUBRIC, BIAS))
    assert run.outcome.verdict == "no_go"
    results = tuple(replace(result, passed=True) for result in run.outcome.cases)
    earlier = replace(run.outcome, verdict=Verdict.GO, pass_rate=1, cases=results)
    path = tmp_path / "run.json"
    path.write_bytes(to_json(run_document(replace(run, outcome=earlier))))
    baseline = read_run_file(path)
    assert baseline.outcome.verdict == "go"
    assert {case.move for case in compare(baseline, run).cases} == {"same"}
    path.write_bytes(to_json(run_document(replace(run, outcome=replace(earlier, pass_rate=0.9)))))
    with pytest.raises(InputError, match="altered"):
        read_run_file(path)
