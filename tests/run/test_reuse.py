"""`reuse_scores`: what is not sent to the judge again, and what must be."""

import re
import shutil
from itertools import cycle

import pytest

from support.loopback import Reply, completion
from support.on_disk import files_with
from support.shop import RUBRIC, cases

REUSING = "require_calibration = false\nreuse_scores = true"


@pytest.fixture
def project(shop, make_project):
    return make_project(shop.config("repeats = 4", judge=REUSING), cases(3))


def calls_of(shop, baremo, *arguments):
    """The run, and how many requests the bot and the judge got for it."""
    before = len(shop.bot.requests), len(shop.judge.requests)
    run = baremo(*arguments, "--json").json
    return run, len(shop.bot.requests) - before[0], len(shop.judge.requests) - before[1]


def test_it_is_off_unless_set_and_init_sets_it(shop, make_project, baremo, tmp_path):
    make_project(shop.config("repeats = 4"), cases(3))
    assert calls_of(shop, baremo, "run")[2] == 12
    baremo("init", tmp_path / "new")
    assert "\nreuse_scores = true" in (tmp_path / "new/baremo.toml").read_text()


def test_each_distinct_answer_of_a_case_is_judged_once_and_always_asked(shop, project, baremo):
    shop.answers["q1"] = ["nota=2", "nota=1", "nota=2", "nota=1"]
    run, asked, judged = calls_of(shop, baremo, "run")
    assert (asked, judged, run["cases"][0]["mean"]) == (12, 4, 1.5)
    assert (run["costs"]["reused_scores"], run["costs"]["judge"]["tokens"]) == (8, 440)
    query = "SELECT count(*) AS n FROM scores WHERE reused AND input_tokens = 0"
    assert baremo("sql", query, "--json").json == [{"n": 8}]


def test_a_later_run_asks_the_judge_only_which_model_it_is(shop, project, baremo):
    baremo("run")
    assert calls_of(shop, baremo, "run")[1:] == (12, 1)
    shop.answers["q1"] = "nota=0"
    run, _, judged = calls_of(shop, baremo, "run")
    assert (run["verdict"], judged <= 2) == ("no_go", True)


@pytest.mark.parametrize("judge", [REUSING, "require_calibration = false"])
def test_a_runner_with_no_store_reuses_its_baselines_scores(shop, make_project, baremo, judge):
    project = make_project(shop.config(judge=judge), cases(3))
    (project.root / "base.json").write_text(baremo("run", "--json").out, "utf-8")
    shutil.rmtree(project.store_folder)
    make_project(shop.config(judge=REUSING), cases(3))
    run, _, judged = calls_of(shop, baremo, "run", "--baseline", "base.json")
    assert (run["verdict"], judged) == ("go", 1)


def test_another_served_model_scores_everything_again(shop, project, baremo):
    baremo("run")
    shop.score = lambda _: completion({"reasoning": "Mal.", "score": 0}, model="mock-2")
    run, _, judged = calls_of(shop, baremo, "run")
    assert (run["mean"], judged) == (0, 3)


def test_a_judge_that_is_down_gives_no_go_ahead_from_old_scores(shop, project, baremo):
    baremo("run")
    shop.score = lambda _: Reply("", 503)
    assert baremo("run", "--json").json["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("config", "extra"),
    [
        ({"scoring": RUBRIC.replace("Incorrecta", "Falsa")}, {}),
        ({"judge": f'{REUSING}\ninstructions = "Sé estricto."'}, {}),
        ({}, {"expected": "Otra cosa."}),
        ({}, {"context": "Otro documento."}),
        ({}, {"source": "unanswerable"}),
    ],
)
def test_a_change_in_what_the_judge_reads_is_judged(
    shop, project, make_project, baremo, config, extra
):
    baremo("run")
    changed = shop.config(**{"judge": REUSING} | config)
    make_project(changed, cases(3, q1=extra, q2=extra, q3=extra))
    assert calls_of(shop, baremo, "run")[2] == 3


def test_the_same_text_with_other_passages_or_calls_is_another_answer(shop, make_project, baremo):
    extras = cycle([{}, {"docs": ["a"]}, {"calls": [{"name": "borrar"}]}])
    shop.answer = lambda _: {"answer": "nota=2", "docs": [], "calls": []} | next(extras)
    paths = 'context = "docs"\ntool_calls = "calls"\n[judge]'
    make_project(shop.config("repeats = 6", judge=REUSING).replace("[judge]", paths), cases(1))
    assert calls_of(shop, baremo, "run")[2] == 3


def test_a_judge_that_sees_raw_text_is_not_fooled_by_masking(shop, make_project, baremo):
    make_project(shop.config(judge=f"{REUSING}\nexternal = false"), cases(1))
    shop.score = lambda asked: completion({"reasoning": "-", "score": 2 * (b"ana@" in asked.body)})
    shop.answers["q1"] = "Escribe a ana@correo.cl"
    assert calls_of(shop, baremo, "run")[2] == 1
    shop.answers["q1"] = ["Escribe a eva@correo.cl", "Escribe a ana@correo.cl"]
    assert calls_of(shop, baremo, "run")[0]["mean"] == 1


def test_a_missing_score_is_not_shared(shop, project, baremo):
    real, replies = shop.score, [Reply("", 503)]
    shop.score = lambda request: replies.pop() if replies else real(request)
    assert baremo("run", "--json").json["missing"] == 1


def test_a_score_that_a_person_overruled_is_asked_for_again(shop, project, baremo):
    baremo("run")
    baremo("overrule", "last", "--case", "q2", "--score", "0", "--by", "QA", "--reason", "Mal.")
    shop.score = lambda _: completion({"reasoning": "Mal.", "score": 0})
    assert [case["mean"] for case in baremo("run", "--json").json["cases"]] == [2, 0, 2]


def test_calibrating_and_rescoring_never_reuse(shop, project, baremo):
    baremo("run")
    rows = "".join(f"q{n},nota={n % 3},{n % 3}\n" for n in range(12))
    (project.root / "labels.csv").write_text(f"input,answer,label\n{rows}")
    for _ in range(2):
        assert calls_of(shop, baremo, "calibrate", "labels.csv")[2] == 12
    assert calls_of(shop, baremo, "rescore", "last")[2] == 12


def test_forget_reaches_the_scores(shop, project, make_project, baremo):
    shop.answers["q2"] = "nota=2 del ornitorrinco"
    baremo("run")
    baremo("run")
    assert baremo("forget", "--case", "q2").code == 0
    assert files_with(project.store_folder, "ornitorrinco") == []
    assert (
        baremo("sql", "SELECT * FROM raw.reused_scores WHERE case_id = 'q2'", "--json").json == []
    )


def test_a_noisy_judge_and_a_steady_bot_are_no_regression(shop, make_project, baremo):
    project = make_project(shop.config("repeats = 5", judge=REUSING), cases(10))
    (project.root / "a.json").write_text(baremo("run", "--json").out, "utf-8")
    shutil.rmtree(project.store_folder)
    scores = cycle([2, 2, 1])
    shop.score = lambda _: completion({"reasoning": "-", "score": next(scores)})
    baremo("run")
    found = baremo("compare", "a.json", "last", "--json").json
    assert (found["difference"] < 0, found["regressed"], found["undecided"]) == (True, False, False)


@pytest.mark.parametrize(("broken", "verdict"), [(1, "inconclusive"), (5, "no_go")])
def test_reuse_never_turns_a_regression_into_a_go(shop, make_project, baremo, broken, verdict):
    make_project(shop.config("repeats = 5", judge=REUSING), cases(20))
    baseline = baremo("run", "--json").json["run_id"]
    shop.answers |= {f"q{n}": "nota=1" for n in range(1, broken + 1)}
    held = baremo("run", "--baseline", baseline)
    run_id = baremo("sql", "FROM runs ORDER BY position", "--json").json[-1]["run_id"]
    assert held.code == {"no_go": 1, "inconclusive": 3}[verdict]
    assert (f"`baremo rescore {baseline}`" in held.out) is (verdict == "inconclusive")
    baremo("rescore", baseline)
    assert baremo("rescore", run_id, "--json").json["verdict"] == "no_go"


def scores_the_right_address(shop, address):
    """A judge that finds the right address in its instructions, masked or not."""

    def score(request):
        fixed, *_, data = (message["content"] for message in request.json["messages"])
        right = re.search(r"El correo es (\S+)", fixed)[1]
        return completion({"reasoning": "-", "score": 2 if right in data else 1})

    shop.score = score
    return f'{REUSING}\ninstructions = "El correo es {address} y no otro."'


def test_an_answer_is_told_from_one_that_differs_in_what_the_instructions_name(
    shop, make_project, baremo
):
    make_project(shop.config(judge=scores_the_right_address(shop, "ana@correo.cl")), cases(1))
    shop.answers["q1"] = "Escribe a ana@correo.cl"
    assert baremo("run", "--json").json["mean"] == 2
    shop.answers["q1"] = "Escribe a eva@correo.cl"
    assert baremo("run", "--json").json["mean"] == 1


def test_a_judge_that_sees_raw_text_scores_a_case_whose_data_changed(shop, make_project, baremo):
    shop.score = lambda asked: completion({"reasoning": "-", "score": 2 * (b"ana@" in asked.body)})
    for address, mean in (("ana@correo.cl", 2), ("eva@correo.cl", 0)):
        config = shop.config(judge=f"{REUSING}\nexternal = false")
        make_project(config, cases(1, q1={"expected": f"Sí, es {address}"}))
        assert baremo("run", "--json").json["mean"] == mean


def test_a_fall_between_answers_that_are_masked_alike_is_a_regression(shop, make_project, baremo):
    judge = scores_the_right_address(shop, "ana@correo.cl") + "\nexternal = false"
    make_project(shop.config(judge=judge) + "[threshold]\nmean = 1", cases(6))
    shop.answer = lambda _: {"answer": "Escribe a ana@correo.cl"}
    assert baremo("run").code == 0
    shop.answer = lambda _: {"answer": "Escribe a eva@correo.cl"}
    assert baremo("run", "--baseline", "last").code == 1


def test_a_fall_of_a_recorded_answer_with_other_passages_is_a_regression(
    shop, make_project, baremo
):
    judge = shop.config(judge=REUSING, scoring="[metrics.faithfulness]").partition("[judge]")[2]
    config = f'repeats = 2\n[target]\nkind = "recorded"\n[judge]{judge}'
    for passage in ("nota=1", "nota=0.8"):
        recorded = {f"q{n}": {"answer": "Sí.", "context": passage} for n in range(1, 7)}
        make_project(config, cases(6, **recorded))
        assert baremo("run").code == 0
    assert baremo("compare", "--json").json["regressed"]


def test_an_overrule_reaches_the_copies_of_its_score_in_later_runs(shop, project, baremo):
    first = baremo("run", "--json").json["run_id"]
    baremo("run")
    baremo("overrule", first, "--case", "q2", "--score", "0", "--by", "QA", "--reason", "Mal.")
    shop.score = lambda _: completion({"reasoning": "Mal.", "score": 0})
    assert [case["mean"] for case in baremo("run", "--json").json["cases"]] == [2, 0, 2]


def test_scores_of_an_unnamed_model_are_not_reused_for_a_named_one(shop, project, baremo):
    shop.score = lambda _: completion({"reasoning": "Bien.", "score": 2}, model=None)
    baremo("run")
    assert calls_of(shop, baremo, "run")[2] == 1
    shop.score = lambda _: completion({"reasoning": "Mal.", "score": 0})
    assert baremo("run", "--json").json["mean"] == 0
