"""The order of the cases, and `--fail-fast`."""

import random

import pytest

from support.loopback import Reply
from support.shop import cases

ONE_AT_A_TIME = "repeats = 2\nconcurrency = 1"


def asked(shop):
    questions = [request.json["question"] for request in shop.bot.requests]
    shop.bot.requests.clear()
    return questions


def test_critical_cases_come_first_and_then_those_that_failed(shop, make_project, baremo):
    make_project(shop.config(ONE_AT_A_TIME), cases(5, q4={"critical": True}))
    shop.answers["q3"] = "nota=1"
    baremo("run")
    assert asked(shop)[::2] == ["q4", "q1", "q2", "q3", "q5"]
    run = baremo("run", "--json").json
    assert asked(shop)[::2] == ["q4", "q3", "q1", "q2", "q5"]
    assert [case["id"] for case in run["cases"]] == ["q1", "q2", "q3", "q4", "q5"]


def test_a_critical_failure_ends_the_run_which_can_be_finished(shop, make_project, baremo):
    extra = {"q20": {"critical": True}, "q21": {"critical": "irreversible_action"}}
    project = make_project(shop.config("repeats = 5\nconcurrency = 1"), cases(21, **extra))
    baremo("run")
    asked(shop)
    shop.answers["q20"] = "nota=0"
    ended = baremo("run", "--fail-fast", "--json")
    early = asked(shop)
    assert (ended.code, set(early)) == (1, {"q20"})
    assert "ended once No-Go was certain" in ended.json["reasons"][1]
    assert len(baremo("trends", "--json").json["points"]) == 1

    (project.root / "ended.json").write_text(ended.out, "utf-8")
    assert baremo("report", "ended.json").code == 0
    whole = baremo("run", "--resume", "--json").json
    assert (whole["verdict"], whole["missing"], len(early + asked(shop))) == ("no_go", 0, 105)
    assert len(baremo("trends", "--json").json["points"]) == 2


def test_it_ends_only_once_the_mean_is_out_of_reach(shop, make_project, baremo):
    make_project(shop.config(ONE_AT_A_TIME), cases(10))
    shop.answers |= {"q1": "nota=0", "q2": "nota=0"}
    assert (baremo("run", "--fail-fast").code, len(asked(shop))) == (0, 20)
    shop.answers["q3"] = "nota=1"
    assert (baremo("run", "--fail-fast").code, len(asked(shop)) < 9) == (1, True)


def test_an_outage_is_no_reason_to_end(shop, make_project, baremo):
    make_project(shop.config(ONE_AT_A_TIME), cases(4, q1={"critical": True}))
    shop.answers["q1"] = Reply("", 504)
    assert (baremo("run", "--fail-fast").code, len(asked(shop))) == (3, 8)


def test_a_run_that_ended_early_is_no_baseline_for_a_go(shop, make_project, baremo):
    make_project(shop.config(ONE_AT_A_TIME), cases(12, q1={"critical": True}))
    shop.answers["q1"] = "nota=0"
    ended = baremo("run", "--fail-fast", "--json").json["run_id"]
    shop.answers = {f"q{n}": "nota=1" for n in range(8, 12)}
    assert baremo("run", "--baseline", ended).code == 3


@pytest.mark.parametrize("seed", range(8))
def test_the_verdict_is_that_of_the_whole_run(shop, make_project, baremo, seed):
    dice = random.Random(seed)
    config = shop.config("repeats = 2\nconcurrency = 3") + "[threshold]\npass_rate = 0.7"
    make_project(config, cases(7, q5={"critical": True}, q2={"checks": [{"contains": "=2"}]}))
    shop.answers = {f"q{n}": f"nota={dice.choice([0, 1, 2, 2, 2, 2, 2])}" for n in range(1, 8)}
    assert baremo("run", "--fail-fast").code == baremo("run").code
