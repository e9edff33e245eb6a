"""A check or a metric is added in one place, and any scorer can take the place of another."""

import subprocess
import sys
from dataclasses import dataclass

import orjson

from baremo.config.costs import BudgetConfig
from baremo.config.privacy import PrivacyConfig
from baremo.domain import metrics
from baremo.domain.answers import Answer, CheckResult, Missing, Score, ScoredAnswer
from baremo.domain.cases import Case, Check
from baremo.domain.metrics import Metric, MetricDefinition
from baremo.domain.runs import Rules
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.scorers import Scorers
from baremo.stages.score.attempts import Attempt
from baremo.stages.score.budget import Budget
from baremo.stages.score.runner import Job
from baremo.stages.score.schedule import evaluate
from baremo.targets.open import open_target
from baremo.verdict.decide import decide
from support.shop import cases

RUT = "12.345.678-5"
WITH_A_NEW_CHECK = """
from baremo.checks.registry import check_rule
from baremo.checks.values import TEXT

@check_rule("starts_with", TEXT, "empieza con")
def starts_with(check, subject):
    if not subject.answer.text.startswith(check.value):
        return f"the answer does not start with {subject.quoted(check)}"

from baremo.cli.main import main
main()
"""
SHEET = f"""id,pregunta,respuesta,Empieza con,checks
column,¿Abren hoy?,Hola: sí,Hola,
cell,¿Y mañana?,Sí,,contains: Sí; starts_with: Hola
personal,¿Cuál es mi RUT?,No lo sé,{RUT},
"""


def test_a_new_check_is_read_run_masked_and_explained(make_project):
    make_project('repeats = 1\n[target]\nkind = "recorded"', {"cases/set.csv": SHEET})
    command = [sys.executable, "-c", WITH_A_NEW_CHECK, "run", "--json"]
    done = subprocess.run(command, capture_output=True, check=False)
    assert done.returncode == 1, done.stderr
    results = {case["id"]: case for case in orjson.loads(done.stdout)["cases"]}
    assert [result["passed"] for result in results.values()] == [True, False, False]
    assert results["cell"]["answers"][0]["checks"][1] == {
        "kind": "starts_with",
        "passed": False,
        "explanation": 'the answer does not start with "Hola"',
    }
    assert results["personal"]["case"]["checks"] == [{"kind": "starts_with", "value": "[RUT_1]"}]
    assert RUT.encode() not in done.stdout + done.stderr


def test_a_new_metric_is_configured_and_judged(shop, make_project, baremo, monkeypatch):
    brevity = MetricDefinition("Metric: brevity. Is it short?", "n is from 0 to 1.", threshold=0.6)
    monkeypatch.setitem(metrics.BUILT_IN, "brevity", brevity)
    make_project(shop.config("repeats = 1", "[metrics]\nbrevity = true"), cases(2))
    shop.answers = {"q1": "nota=0.6", "q2": "nota=0.5"}
    assert [case["passed"] for case in baremo("run", "--json").json["cases"]] == [True, False]
    assert "Is it short?" in shop.judge.requests[0].json["messages"][0]["content"]


@dataclass
class ByLength:
    """Passes an answer of under ten characters, and cannot score a long one."""

    is_free: bool = True
    is_closed: bool = False

    async def score(self, case, answer, criterion):
        size = len(answer.text)
        return Missing("too long to read") if size > 30 else Score(int(size < 10), f"{size} long")

    async def aclose(self):
        self.is_closed = True


def test_a_scorer_given_by_name_takes_a_check_or_a_metric_with_no_judge(make_project):
    project = make_project('[target]\nkind = "recorded"')
    texts = {"short": "Sí", "longer": "Sí, de nueve a seis", "longest": "Sí, " * 10}
    asked = [Case(name, "?", checks=(Check("own"),), answer=text) for name, text in texts.items()]
    scorer, brevity = ByLength(), (Metric("brevity", 0.5),)
    anonymizer = Anonymizer(PrivacyConfig(names="rules"), None)
    scorers = Scorers(anonymizer, checks={"own": scorer}, metrics={"brevity": scorer})
    attempts = [Attempt(case, case, 1, brevity) for case in asked]
    budget = Budget(BudgetConfig(requests=1))
    (answers,) = evaluate([Job(attempts, scorers, open_target(project))], 2, budget)
    assert [scored.checks[0].passed for scored in answers] == [True, False, None]
    outcome = decide(asked, answers, Rules(brevity))
    assert [case.metrics["brevity"] for case in outcome.cases] == [1, 0, None]
    assert scorer.is_closed


def test_a_check_that_could_not_be_run_never_allows_go():
    case = Case("c", "?", checks=(Check("own"),))
    unrun = CheckResult("own", None, "it raised an error")
    scored = ScoredAnswer("c", 1, Answer("Sí"), (unrun,), {"bias": Score(1, "")})
    outcome = decide([case], [scored], Rules((Metric("bias", 0.9),)))
    assert (outcome.verdict, outcome.missing) == ("inconclusive", 1)
