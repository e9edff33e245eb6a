import pytest

from baremo.app.workspace import Workspace
from support.loopback import Reply, completion
from support.shop import cases

OVERRULE = ("overrule", "last", "--by", "QA", "--reason", "El juez leyó mal a ana@correo.cl.")


@pytest.fixture
def no_go(shop, make_project, baremo):
    extra = {"q1": {"critical": True}, "q3": {"checks": [{"contains": "boleta"}]}}
    project = make_project(shop.config("repeats = 1"), cases(10, **extra))
    shop.answers["q1"] = "nota=0"
    assert baremo("run").code == 1
    return project


def test_an_overrule_decides_again_and_keeps_both_scores(no_go, baremo):
    result = baremo(*OVERRULE, "--case", "q1", "--score", 2, "--json")
    assert (result.code, result.json["mean"]) == (0, 1.8)
    query = (
        "SELECT score, judge_score, overruled_by, overrule_reason FROM scores WHERE case_id='q1'"
    )
    assert [list(row.values()) for row in baremo("sql", query, "--json").json] == [
        [2, 0, "QA", "El juez leyó mal a [EMAIL_1]."]
    ]
    runs = baremo("sql", "SELECT verdict, first_verdict FROM runs", "--json").json
    assert runs == [{"verdict": "go", "first_verdict": "no_go"}]
    assert baremo(*OVERRULE, "--case", "q1", "--score", 0).code == 1
    assert len(baremo("sql", "FROM case_results", "--json").json) == 10


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--case", "q1", "--score", 1.5], "not a level"),
        (["--case", "q1", "--score", "nan", "--metric", "bias"], "off the scale"),
        (["--case", "q1", "--score", 1, "--metric", "bias"], "no score on bias"),
        (["--case", "q1", "--score", 2, "--repeat", 2], "no repeat 2"),
        (["--case", "q3", "--score", 2], "failed a check"),
    ],
)
def test_what_cannot_be_overruled(no_go, baremo, flags, message):
    result = baremo(*OVERRULE, *flags)
    assert result.code == 2 and message in result.err


def test_rescore_judges_stored_answers_as_a_new_run(shop, no_go, baremo):
    shop.score = lambda request: completion({"reasoning": "Bien.", "score": 2})
    asked = len(shop.bot.requests)
    result = baremo("rescore", "last", "--json")
    assert (result.code, result.json["mean"], len(shop.bot.requests)) == (0, 1.8, asked)
    runs = baremo("sql", "FROM runs SELECT run_id, verdict ORDER BY run_id", "--json").json
    assert [run["verdict"] for run in runs] == ["no_go", "go"]
    assert result.json["rescored_from"] == runs[0]["run_id"]


@pytest.mark.parametrize("again", [("rescore", "last"), ("run", "--resume")])
def test_a_persons_no_go_outlives_the_judges_next_word(shop, make_project, baremo, again):
    make_project(shop.config("repeats = 1"), cases(10, q1={"critical": True}))
    shop.answers["q2"] = [Reply(status=500), "nota=2"]
    assert baremo("run").code == 0
    assert baremo(*OVERRULE, "--case", "q1", "--score", 0).code == 1
    assert baremo(*again).code == 1


def test_an_overrule_under_another_rubric_is_dropped_aloud(no_go, baremo):
    assert baremo(*OVERRULE, "--case", "q1", "--score", 2).code == 0
    config = no_go.root / "baremo.toml"
    config.write_text(config.read_text("utf-8").replace("Incorrecta", "Falsa"), "utf-8")
    again = baremo("rescore", "last")
    assert again.code == 1 and "overrules" in again.err


def test_an_overrule_typed_in_another_encoding_is_stored(no_go, baremo):
    flags = ("--by", "Jos\udce9", "--reason", "le\udcf3 mal", "--case", "q1", "--score", 2)
    assert baremo("overrule", "last", *flags).code == 0


def test_rescore_does_not_bring_back_what_was_erased_meanwhile(shop, make_project, baremo):
    project = make_project(shop.config("repeats = 1"), cases(1))
    baremo("run")
    score = shop.score
    shop.score = lambda request: Workspace(project).erasure.forget(cases=["q1"]) and score(request)
    assert baremo("rescore", "last").code == 2
    assert baremo("sql", "FROM answers", "--json").json == []


def test_a_part_is_still_a_part_when_rescored(shop, make_project, baremo):
    make_project(shop.config("repeats = 1"), cases(2))
    assert (baremo("run", "--case", "q1").code, baremo("rescore", "last").code) == (3, 3)


def test_erasing_the_failing_case_does_not_make_a_run_go(no_go, baremo):
    assert baremo("forget", "--case", "q1").code == 0
    refused = baremo(*OVERRULE, "--case", "q2", "--score", 2)
    assert refused.code == 2 and "erased" in refused.err
    assert baremo("rescore", "last").code == 3


def test_an_overrule_is_held_against_the_runs_baseline(shop, make_project, baremo):
    make_project(shop.config("repeats = 1"), cases(10, q1={"source": "bug"}))
    baremo("run")
    assert baremo("run", "--baseline", "last").code == 0
    assert baremo(*OVERRULE, "--case", "q1", "--score", 0).code == 1


def test_an_overrule_needs_the_baseline_that_the_run_was_held_against(
    shop, make_project, baremo, monkeypatch
):
    project = make_project(shop.config(), cases(2))
    (project.root / "main.json").write_text(baremo("run", "--json").out, "utf-8")
    monkeypatch.setenv("BAREMO_HOME", str(project.root / "runner"))
    baremo("run", "--baseline", "main.json")
    refused = baremo(*OVERRULE, "--case", "q1", "--score", 1)
    assert refused.code == 2 and "baremo import" in refused.err
    baremo("import", "main.json")
    assert baremo(*OVERRULE, "--case", "q1", "--score", 1).code == 0
