import threading
import time

import pytest

from support.loopback import Reply
from support.shop import RUBRIC, cases


def test_a_run_asks_and_judges_every_repeat(shop, make_project, baremo):
    make_project(shop.config("repeats = 3"), cases(4, q4={"repeats": 5}))
    shop.answers["q1"] = "nota=1"
    result = baremo("run", "--json")
    assert (result.code, result.json["verdict"], result.json["mean"]) == (0, "go", 1.75)
    assert (len(shop.bot.requests), len(shop.judge.requests)) == (14, 14)
    assert {"run_id", "reasons", "interval", "overall", "pass_rate", "missing"} <= set(result.json)
    first = result.json["cases"][0]
    assert (first["id"], first["mean"], first["passed"], first["metrics"]) == ("q1", 1, False, {})
    assert result.json["fingerprints"]["served_models"] == ["bot-1"]


def test_the_terminal_shows_the_numbers_the_failing_cases_and_what_to_do(
    shop, make_project, baremo
):
    make_project(shop.config(), cases(9, q2={"critical": "injection", "source": "adversarial"}))
    shop.answers["q2"] = ["nota=2", "[bold]nota=0 \x1b[2J"]
    result = baremo("run")
    assert result.code == 1
    for expected in ("No-Go", "1.89", "1.6", "1 of 1", "adversarial 1.00", "Merece un 0", "Next:"):
        assert expected in result.out
    assert "[bold]nota=0" in result.out and "\x1b" not in result.out


def test_an_uncalibrated_judge_cannot_give_go(shop, make_project, baremo):
    make_project(shop.config(judge=""), cases(2))
    result = baremo("run")
    assert result.code == 3 and "Inconclusive" in result.out and "baremo calibrate" in result.out


def test_a_failed_check_scores_zero_without_asking_the_judge(shop, make_project, baremo):
    make_project(shop.config(), cases(2, q1={"checks": [{"contains": "boleta"}]}))
    result = baremo("run", "--json")
    assert (result.code, result.json["mean"], len(shop.judge.requests)) == (1, 1, 2)


def test_an_outage_neither_blames_the_target_nor_passes_it(shop, make_project, baremo):
    make_project(shop.config(), cases(3))
    shop.answers |= {"q1": Reply(status=500), "q2": "sin nota"}
    result = baremo("run", "--json")
    assert (result.code, result.json["verdict"], result.json["missing"]) == (3, "inconclusive", 4)
    assert [case["passed"] for case in result.json["cases"]] == [None, None, True]
    stored = baremo("sql", "SELECT count(*) n, count(score) had FROM scores", "--json").json
    assert stored == [{"n": 6, "had": 2}]


def test_a_checks_only_project_needs_no_judge_and_no_key(shop, make_project, baremo):
    config = shop.config(scoring="").split("[judge]")[0]
    make_project(config, cases(1, q1={"checks": [{"contains": "nota"}]}))
    assert baremo("run").code == 0
    shop.answers["q1"] = "otra cosa"
    assert baremo("run").code == 1


def test_faithfulness_applies_only_where_there_is_a_context(shop, make_project, baremo):
    scoring = "[metrics]\ng_eval = true\nfaithfulness = true"
    make_project(shop.config("repeats = 1", scoring), cases(2, q1={"context": "Abrimos a las 9."}))
    shop.answers |= {"q1": "nota=0.9", "q2": "nota=0.8"}
    result = baremo("run", "--json")
    assert [case["metrics"]["faithfulness"] for case in result.json["cases"]] == [0.9, None]
    assert (result.code, result.json["overall"], len(shop.judge.requests)) == (0, 0.85, 3)
    assert "does not apply to 1 case" in baremo("run").out


@pytest.mark.parametrize(
    ("scoring", "files", "flags", "message"),
    [
        (RUBRIC, {"cases/set.json": []}, [], "cases/set.json has no cases"),
        (RUBRIC, {}, [], "The set is empty"),
        ("", cases(2), [], "No rubric, metric or check applies to 2 cases (q1, q2)"),
        ("[metrics]\nfaithfulness = true", cases(1), [], "faithfulness applies to no case"),
        (RUBRIC, cases(1, q1={"input": "Mi RUT es 12.345.678-5"}), [], "q1"),
        (RUBRIC, cases(1), ["--case", "q11"], "Did you mean 'q1'?"),
        (RUBRIC, cases(1), ["--tag", "envío"], "No case has the tag"),
        (RUBRIC, cases(1), ["--repeats", "0"], "1 or more"),
        (RUBRIC, cases(1), ["--baseline", "nothing"], "nothing"),
    ],
)
def test_what_is_refused_before_any_call(
    shop, make_project, baremo, scoring, files, flags, message
):
    make_project(shop.config(scoring=scoring), files)
    result = baremo("run", *flags)
    assert result.code == 2 and message in result.err and "12.345" not in result.err
    assert not shop.bot.requests and not shop.judge.requests


def test_with_no_key_it_names_the_variable_and_the_local_judge(shop, make_project, baremo):
    make_project(shop.config().split("[judge]")[0] + RUBRIC, cases(1))
    result = baremo("run")
    assert result.code == 2 and "DEEPSEEK_API_KEY" in result.err and "local" in result.err
    assert not shop.bot.requests


@pytest.mark.parametrize(
    ("flags", "asked"), [(["--case", "q1"], 2), (["--tag", "pago"], 2), (["--repeats", "1"], 3)]
)
def test_a_part_is_never_go(shop, make_project, baremo, flags, asked):
    make_project(shop.config(), cases(3, q2={"tags": ["pago"]}))
    result = baremo("run", *flags, "--json")
    assert (result.json["verdict"], len(shop.bot.requests)) == ("inconclusive", asked)


def test_a_dry_run_counts_and_calls_nothing(shop, make_project, baremo):
    project = make_project(shop.config(scoring=RUBRIC + "[metrics]\nbias = true"), cases(3))
    estimate = baremo("run", "--dry-run", "--json").json
    assert (estimate["target_requests"], estimate["judge_requests"]) == (6, 12)
    assert estimate["tokens"] > 1000
    assert not shop.bot.requests and not project.store_folder.exists()


def test_concurrency_bounds_target_and_judge_together(shop, make_project, baremo):
    flying, peaks, full = [], [], threading.Event()

    def counted(handle):
        def counting(request):
            flying.append(request)
            peaks.append(len(flying))
            if len(flying) == 4:
                full.set()
            full.wait(30)
            time.sleep(0.01)
            flying.remove(request)
            return handle(request)

        return counting

    shop.answer, shop.score = counted(shop.answer), counted(shop.score)
    make_project(shop.config("concurrency = 4"), cases(6))
    assert baremo("run").code == 0
    assert max(peaks) == 4


def test_a_bug_is_open_then_fixed_then_reopened(shop, make_project, baremo):
    make_project(shop.config(), cases(9, q1={"source": "bug"}))
    seen = []
    for answer in ("nota=0", "nota=2", "sin nota", "nota=1", "nota=0"):
        shop.answers["q1"] = answer
        seen.append(baremo("run", "--json").json["cases"][0]["bug"])
    assert seen == ["open", "fixed", "fixed", "reopened", "reopened"]


def test_a_reopened_bug_is_no_go_against_a_baseline_file(shop, make_project, baremo, monkeypatch):
    project = make_project(shop.config(), cases(9, q1={"source": "bug"}))
    (project.root / "main.json").write_text(baremo("run", "--json").out, "utf-16")
    monkeypatch.setenv("BAREMO_HOME", str(project.root / "runner"))
    assert baremo("run", "--baseline", "main.json").code == 0
    shop.answers["q1"] = "nota=0"
    assert baremo("run").code == 0
    result = baremo("run", "--baseline", "main.json", "--json")
    assert (result.code, result.json["cases"][0]["bug"]) == (1, "reopened")
