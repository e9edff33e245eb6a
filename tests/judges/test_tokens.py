"""A reply with no score in it is billed like any other."""

from baremo.domain.answers import Usage
from baremo.store.store import Store
from support.shop import cases

PRICED = "require_calibration = false\nprices = { input = 1000, output = 0 }"


def test_the_tokens_of_a_missing_score_are_counted_and_kept(make_project, shop, baremo):
    shop.answers["q1"] = "sin nota"
    project = make_project(shop.config("repeats = 1", judge=PRICED), cases(1))

    usage = baremo("run", "--json").json["usage"]

    assert Usage(**usage) == Usage(100, 10, 0, 0.1)
    assert Store(project.store_folder).runs.load("last").usage == Usage(**usage)


def test_a_judge_that_never_scores_still_spends_the_budget(make_project, shop, baremo):
    shop.answers = {f"q{number}": "sin nota" for number in range(1, 10)}
    config = shop.config("repeats = 1\nconcurrency = 1") + "[budget]\ntokens = 200"
    make_project(config, cases(9))

    assert baremo("run", "--json").json["verdict"] is None
    assert len(shop.judge.requests) == 2
