import pytest

from support.loopback import Reply
from support.shop import RUBRIC, cases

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
        ("cases/set.json", ('"input": "q3"', '"input": "otra"'), "set"),
    ],
)
def test_resume_refuses_a_changed_target_or_set(shop, make_project, baremo, file, change, what):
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
    shop.answers |= {"q1": [Reply(status=500), "nota=1"], "q2": ["nota=0", "nota=2"]}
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
