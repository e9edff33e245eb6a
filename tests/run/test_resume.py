import json
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from baremo.domain.answers import CheckResult, Lost, ScoredAnswer
from baremo.domain.cases import Case, CheckKind
from baremo.domain.errors import StoreError
from baremo.stages.score.runner import stays_on_record
from baremo.store.journal import Journal
from support.asking import http_config
from support.loopback import Reply, completion
from support.shop import RUBRIC, cases
from support.wire import HANG_UP, Streamed

ONE_AT_A_TIME = "repeats = 1\nconcurrency = 1"


def refuse_after(shop, scores):
    score = shop.score
    shop.score = lambda r: score(r) if len(shop.judge.requests) <= scores else Reply(status=402)
    return lambda: setattr(shop, "score", score)


def count(baremo, view):
    return baremo("sql", f"SELECT count(*) AS n FROM {view}", "--json").json[0]["n"]


def test_a_stopped_run_has_no_verdict_and_resumes_paying_only_what_lacks(
    shop, make_project, baremo
):
    make_project(shop.config(ONE_AT_A_TIME), cases(6))
    restore = refuse_after(shop, 3)
    stopped = baremo("run", "--json")
    assert (stopped.code, stopped.json["verdict"], count(baremo, "runs")) == (3, None, 0)
    assert "402" in stopped.json["reasons"][0]
    restore()
    resumed = baremo("run", "--resume", "--json")
    assert (resumed.code, resumed.json["run_id"]) == (0, stopped.json["run_id"])
    assert (len(shop.bot.requests), len(shop.judge.requests)) == (6, 7)
    assert (count(baremo, "runs"), count(baremo, "scores")) == (1, 6)


@pytest.mark.parametrize(("limit", "sent"), [("requests = 5", 5), ("tokens = 200", 5)])
def test_a_budget_stops_the_run_cleanly(shop, make_project, baremo, limit, sent):
    make_project(shop.config(ONE_AT_A_TIME, f"{RUBRIC}[budget]\n{limit}"), cases(4))
    stopped = baremo("run")
    assert stopped.code == 3 and "budget" in stopped.out and "--resume" in stopped.out
    assert len(shop.bot.requests) + len(shop.judge.requests) <= sent
    assert baremo("run", "--resume").code == 0
    assert (len(shop.bot.requests), len(shop.judge.requests)) == (4, 4)


@pytest.mark.parametrize(
    ("file", "change", "what"),
    [
        ("prompt.md", ("Sé", "No seas"), "target"),
        ("baremo.toml", ("/ask", "/v2"), "target"),
        ("baremo.toml", ('"rules"', '"rules"\nallow = ["a@b.cl"]'), "[privacy] table"),
        ("cases/set.json", ('"input": "q3"', '"input": "otra"'), "set"),
    ],
)
def test_resume_refuses_after_a_change(shop, make_project, baremo, file, change, what):
    config = shop.config(ONE_AT_A_TIME, RUBRIC + '[target.tracks]\nprompt = "prompt.md"')
    path = make_project(config, cases(3) | {"prompt.md": "Sé amable."}).root / file
    restore = refuse_after(shop, 1)
    baremo("run")
    restore()
    before = path.read_text("utf-8")
    path.write_text(before.replace(*change), "utf-8")
    refused = baremo("run", "--resume")
    assert refused.code == 2 and f"The {what} has changed" in refused.err
    path.write_text(before, "utf-8")
    assert baremo("run", "--resume").code == 0
    assert len(shop.bot.requests) == 3


def test_a_new_rubric_keeps_the_answers_and_scores_them_all_again(shop, make_project, baremo):
    config = make_project(shop.config(ONE_AT_A_TIME), cases(3)).root / "baremo.toml"
    restore = refuse_after(shop, 2)
    baremo("run")
    restore()
    config.write_text(config.read_text().replace("Incorrecta", "Falsa"))
    assert baremo("run", "--resume").code == 0
    assert (len(shop.bot.requests), len(shop.judge.requests)) == (3, 6)


def test_resume_completes_an_inconclusive_run_and_keeps_its_failures(shop, make_project, baremo):
    make_project(shop.config(ONE_AT_A_TIME), cases(5))
    shop.answers |= {"q1": [Reply(status=503), "nota=1"], "q2": ["nota=0", "nota=2"]}
    assert baremo("run").code == 3
    resumed = baremo("run", "--resume", "--json")
    assert (resumed.json["verdict"], resumed.json["mean"]) == ("no_go", 1.4)
    assert (len(shop.bot.requests), count(baremo, "runs")) == (6, 2)


def test_an_irreversible_action_is_not_sent_again_by_resume(shop, make_project, baremo):
    make_project(shop.config(ONE_AT_A_TIME), cases(2, q1={"critical": "irreversible_action"}))
    shop.answers["q1"] = [Reply(status=500), "nota=2"]
    assert (baremo("run").code, baremo("run", "--resume").code) == (3, 3)
    assert len(shop.bot.requests) == 2


def test_a_resumed_part_is_still_a_part(shop, make_project, baremo):
    make_project(shop.config(ONE_AT_A_TIME), cases(3))
    restore = refuse_after(shop, 0)
    baremo("run", "--case", "q1")
    restore()
    assert baremo("run", "--resume", "--case", "q2").code == 2
    resumed = baremo("run", "--resume", "--json").json
    assert (resumed["verdict"], len(resumed["cases"])) == ("inconclusive", 1)


def test_answers_older_than_a_later_run_are_not_resumed(shop, make_project, baremo):
    make_project(shop.config(ONE_AT_A_TIME), cases(2))
    restore = refuse_after(shop, 1)
    baremo("run")
    restore()
    shop.answers["q1"] = "nota=0"
    assert baremo("run").code == 1
    again = baremo("run", "--resume")
    assert again.code == 1 and "no unfinished run" in again.err


@pytest.fixture
def regressing(shop, make_project, baremo):
    """The id of a good run, after which every answer is worse and still meets the threshold."""
    make_project(shop.config(ONE_AT_A_TIME, f"{RUBRIC}[threshold]\nmean = 1.0"), cases(14))
    good = baremo("run", "--json")
    Path("good.json").write_text(good.out, "utf-8")
    shop.answers |= {f"q{number}": "nota=1" for number in range(1, 15)}
    return good.json["run_id"]


def test_a_resumed_run_keeps_its_baseline(shop, regressing, baremo):
    restore = refuse_after(shop, 16)
    assert baremo("run", "--baseline", regressing).code == 3
    restore()
    resumed = baremo("run", "--resume", "--json").json
    assert (resumed["verdict"], resumed["baseline"]) == ("no_go", regressing)


def test_a_resumed_run_is_not_its_own_baseline(shop, regressing, baremo):
    shop.answers["q1"] = [Reply(status=500), "nota=1"]
    assert baremo("run", "--baseline", "last").code == 1
    assert baremo("run", "--baseline", "last", "--resume").code == 1


def test_last_is_refused_where_it_names_the_run_being_completed(shop, regressing, baremo):
    shop.answers["q1"] = [Reply(status=500), "nota=1"]
    baremo("run")
    refused = baremo("run", "--resume", "--baseline", "last")
    assert refused.code == 2 and "by its id" in refused.err


def test_a_baseline_file_must_be_given_again(shop, regressing, baremo):
    shutil.rmtree(".baremo")
    restore = refuse_after(shop, 16)
    assert baremo("run", "--baseline", "good.json").code == 3
    restore()
    refused = baremo("run", "--resume")
    assert refused.code == 2 and "--baseline FILE" in refused.err
    assert baremo("run", "--resume", "--baseline", "good.json").code == 1


def test_a_failing_part_since_the_stop_is_not_passed_over(shop, make_project, baremo):
    make_project(shop.config(ONE_AT_A_TIME), cases(3, q1={"critical": True}))
    restore = refuse_after(shop, 2)
    baremo("run")
    restore()
    shop.answers["q1"] = "nota=0"
    assert (baremo("run", "--case", "q1").code, baremo("run", "--resume").code) == (1, 1)


def test_a_full_disk_during_a_slow_score_is_reported_as_such(
    shop, make_project, baremo, monkeypatch
):
    def full(journal, scored):
        reported.set()
        raise StoreError("No space left.")

    make_project(shop.config(ONE_AT_A_TIME), cases(1))
    score, reported = shop.score, threading.Event()
    shop.score = lambda request: reported.wait(10) and score(request)
    monkeypatch.setattr(Journal, "add", full)
    result = baremo("run")
    assert result.code == 2 and "No space left" in result.err


def test_a_failure_of_the_targets_own_stays_through_every_resume(shop, make_project, baremo):
    make_project(shop.config(ONE_AT_A_TIME), cases(4))
    shop.answers |= {"q1": [Reply(status=500), "nota=2"], "q2": ["", "nota=2"]}
    assert baremo("run").code == 3
    for _ in range(3):
        resumed = baremo("run", "--resume")
        assert resumed.code == 3 and "Not asked again: 2 answers" in resumed.err
    assert len(shop.bot.requests) == 4
    assert baremo("run").code == 0


@pytest.mark.parametrize("kind", ["http", "chat"])
@pytest.mark.parametrize(
    ("fault", "code"),
    [(500, 3), (HANG_UP, 3), (Streamed([2.0]), 3), (429, 0), (502, 0), (503, 0), (504, 0)],
)
def test_only_what_an_outage_lost_is_asked_again(make_project, wire, baremo, kind, fault, code):
    good = Reply(json.dumps(completion("Hola")))
    replies = iter([Reply("", status=fault) if isinstance(fault, int) else fault, good])
    url = wire(lambda request: next(replies)).url
    top = "repeats = 1\nretries = 0\ntimeout = 1"
    chat = f'{top}\n[target]\nkind = "chat"\nbase_url = "{url}"\nmodel = "m"'
    checked = cases(1, q1={"checks": [{"contains": "Hola"}]})
    make_project(chat if kind == "chat" else http_config(url, top=top), checked)
    assert (baremo("run").code, baremo("run", "--resume").code) == (3, code)


def test_a_crash_is_not_asked_again(make_project, baremo):
    bot = """
        import os, pathlib
        def answer(text):
            if not pathlib.Path("crashed").exists():
                pathlib.Path("crashed").touch()
                os._exit(1)
            return "Hola"
    """
    config = 'repeats = 1\n[target]\nkind = "python"\ncallable = "bot:answer"'
    make_project(config, cases(1, q1={"checks": [{"contains": "Hola"}]}) | {"bot.py": bot})
    assert [baremo("run", *flags).code for flags in ([], ["--resume"], [])] == [3, 3, 0]


def test_a_timeout_that_failed_a_check_is_not_asked_again():
    late = CheckResult(CheckKind.MAX_SECONDS, False)
    timed_out = ScoredAnswer("q1", 1, Lost("no connection in time", timed_out=True))
    assert not stays_on_record(Case("q1", "?"), timed_out)
    assert stays_on_record(Case("q1", "?"), replace(timed_out, checks=(late,)))
