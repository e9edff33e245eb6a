"""The habits of CI, which must not turn a run that was held back into Go."""

import json
import shutil
from pathlib import Path

import pytest

import baremo as api
from baremo.domain.answers import Answer, Score, ScoredAnswer
from baremo.domain.cases import Case, Critical
from support.loopback import Reply
from support.runs import make_run, stored
from support.shop import RUBRIC, cases

TRACKS = '[target.tracks]\nprompt = "prompt.md"\n'


def kinds(result):
    return [reason["kind"] for reason in result.json["reason_details"]]


def edit(file, old, new):
    Path(file).write_text(Path(file).read_text("utf-8").replace(old, new), "utf-8")


def test_a_written_pass_rate_gates_beside_a_rubric_alone(shop, make_project, baremo):
    scoring = f"{RUBRIC}{TRACKS}[threshold]\nmean = 1.6"
    make_project(shop.config("repeats = 1", scoring), cases(10) | {"prompt.md": "Hola"})
    shop.answers |= dict.fromkeys(["q1", "q2", "q3"], "nota=1")
    assert baremo("run").code == 0
    edit("baremo.toml", "mean = 1.6", "mean = 1.6\npass_rate = 0.8")
    gated = baremo("run", "--if-changed", "--json")
    assert (gated.code, kinds(gated)[0]) == (1, "pass_rate_low")
    assert baremo("rescore", "last").code == 1
    assert (
        baremo("thresholds", "--pass-rate", 0.7, "--json").json["replays"][-1]["replayed"] == "go"
    )


@pytest.fixture
def good(shop, make_project, baremo):
    """The id of a Go, after which the bot is worse and still meets the threshold."""
    scoring = f"{RUBRIC}{TRACKS}[threshold]\nmean = 1.0"
    make_project(shop.config("repeats = 1", scoring), cases(8) | {"prompt.md": "Hola"})
    first = baremo("run", "--json")
    Path("good.json").write_text(first.out, "utf-8")
    shop.answers |= {f"q{number}": "nota=1" for number in range(1, 9)}
    return first.json["run_id"]


@pytest.mark.parametrize("again", [["--baseline", "last"], ["--resume"], ["--if-changed"]])
def test_a_second_try_is_held_against_the_same_baseline(good, baremo, again):
    assert baremo("run", "--baseline", "last").code == 1
    second = baremo("run", *again, "--json").json
    assert (second["verdict"], second["baseline"]) == ("no_go", good)


def test_a_run_with_no_baseline_accepts_the_bot_as_it_is(good, baremo):
    flags = (["--baseline", "last"], [], ["--baseline", "last"])
    assert [baremo("run", *each).code for each in flags] == [1, 0, 0]


def test_with_no_go_in_the_history_last_is_refused(shop, make_project, baremo):
    make_project(shop.config("repeats = 1"), cases(1))
    shop.answers["q1"] = "nota=0"
    baremo("run")
    refused = baremo("run", "--baseline", "last")
    assert refused.code == 2 and "last run that was Go" in refused.err


def test_rescoring_an_older_go_does_not_make_it_the_last(shop, good, baremo):
    low = baremo("run", "--json").json["run_id"]
    shop.answers.clear()
    high = baremo("run", "--json").json["run_id"]
    assert baremo("rescore", low).code == 0
    assert baremo("run", "--baseline", "last", "--json").json["baseline"] == high


def test_a_regressed_run_is_a_baseline_only_for_a_better_one(shop, good, baremo):
    bad = baremo("run", "--baseline", good, "--json").json["run_id"]
    same = baremo("run", "--baseline", bad, "--json")
    assert (same.code, kinds(same)[0]) == (3, "baseline_held_back")
    shop.answers.clear()
    assert baremo("run", "--baseline", bad).code == 0


def test_a_rescoring_keeps_the_baseline(good, baremo):
    baremo("run", "--baseline", good)
    for _ in range(2):
        again = baremo("rescore", "last", "--json").json
        assert (again["verdict"], again["baseline"]) == ("no_go", good)


def test_under_a_new_rubric_the_baseline_must_be_rescored_too(good, baremo):
    bad = baremo("run", "--baseline", good, "--json").json["run_id"]
    edit("baremo.toml", "Incorrecta", "Falsa")
    alone = baremo("rescore", bad)
    assert alone.code == 3 and "has no baseline" in alone.out and "baseline first" in alone.out
    rescored = baremo("rescore", good, "--json").json["run_id"]
    again = baremo("rescore", bad, "--json").json
    assert (again["verdict"], again["baseline"]) == ("no_go", rescored)


def test_a_rescoring_says_that_a_file_is_no_longer_its_baseline(shop, good, baremo):
    shutil.rmtree(".baremo")
    assert baremo("run", "--baseline", "good.json").code == 1
    assert baremo("run", "--if-changed").code == 1
    assert "--baseline FILE" in baremo("run", "--resume").err
    assert [baremo("rescore", "last").code for _ in range(2)] == [3, 3]
    shop.answers.clear()
    assert baremo("run", "--baseline", "good.json").code == 0
    again = baremo("rescore", "last", "--json")
    assert again.code == 0 and "baseline_dropped" in kinds(again)


def test_runs_keep_their_order_when_the_clock_goes_back(shop, good, baremo, set_clock):
    shop.answers["q1"] = "nota=0"
    set_clock(-24)
    bad = baremo("run", "--json").json["run_id"]
    repeated = baremo("run", "--if-changed", "--json").json
    assert (repeated["run_id"], repeated["verdict"]) == (bad, "no_go")
    assert baremo("compare", "--json").json["after"]["run_id"] == bad
    assert baremo("report", "--json").json["run_id"] == bad
    assert [point["run_id"] for point in baremo("trends", "--json").json["points"]] == [good, bad]
    assert [row["run_id"] for row in baremo("sql", "run_history", "--json").json] == [bad, good]
    assert {row["run_id"] for row in baremo("sql", "failing_since", "--json").json} == {bad}


def test_the_newer_of_two_stopped_runs_is_resumed_whatever_the_clock(shop, good, baremo, set_clock):
    score, shop.score = shop.score, lambda request: Reply(status=402)
    baremo("run")
    set_clock(-24)
    newer = baremo("run", "--json").json["run_id"]
    shop.score = score
    assert baremo("run", "--resume", "--json").json["run_id"] == newer
    assert "no unfinished run" in baremo("run", "--resume").err


class TestAChangedSet:
    @pytest.fixture
    def after(self, shop, make_project, baremo):
        """after(change) is a run against a baseline of 20 cases, once `change` has edited them."""
        marked = cases(19, q1={"critical": True}, q2={"source": "bug"})["cases/set.json"]
        listed = [*marked, {"input": "¿Hasta qué hora abren los sábados?"}]
        make_project(shop.config("repeats = 1"), {"cases/set.json": listed})
        assert baremo("run").code == 0

        def run(change, *flags):
            Path("cases/set.json").write_text(json.dumps(change(listed)), "utf-8")
            return baremo("run", "--baseline", "last", "--json", *flags)

        shop.answers |= {"otra": "nota=0", "¿Hasta qué hora abren el sábado?": "nota=0"}
        return run

    @pytest.mark.parametrize(
        ("change", "doubt", "named"),
        [
            (lambda c: c[1:], "critical_left", "q1"),
            (lambda c: [c[0], *c[2:]], "critical_left", "q2"),
            (lambda c: [c[0] | {"critical": False}, *c[1:]], "critical_left", "q1"),
            (lambda c: [*c[:2], *c[7:]], "many_left", "q3, q4, q5, q6, q7"),
            (lambda c: [*c[:2], c[2] | {"input": "otra"}, *c[3:]], "reworded_fails", "q3"),
            (
                lambda c: [*c[:-1], {"input": "¿Hasta qué hora abren el sábado?"}],
                "reworded_fails",
                "left the set",
            ),
        ],
    )
    def test_is_inconclusive_until_accepted(self, after, change, doubt, named):
        held = after(change)
        assert (held.code, kinds(held)[0]) == (3, doubt)
        accepted = after(change, "--accept-set-change")
        assert accepted.code == 0 and named in " ".join(accepted.json["reasons"])

    def test_a_small_change_is_go_and_named(self, after):
        run = after(lambda c: [*c[:2], c[2] | {"input": "dicho de otro modo"}, *c[7:]])
        assert run.code == 0
        assert [r["facts"].get("cases") for r in run.json["reason_details"][1:3]] == [
            "q4, q5, q6, q7",
            "q3",
        ]

    def test_acceptance_lasts_through_a_rescoring_and_hides_no_failure(self, shop, after, baremo):
        assert after(lambda c: c[:2], "--accept-set-change").code == 0
        assert baremo("rescore", "last").code == 0
        shop.answers["q2"] = "nota=1"
        assert "bug_reopened" in kinds(after(lambda c: c[1:2], "--accept-set-change"))

    def test_from_python(self, after):
        after(lambda c: c[:1])
        with pytest.raises(AssertionError, match="19 of 20"):
            api.assert_go(baseline="last")
        assert api.assert_go(baseline="last", accept_set_change=True)


@pytest.mark.parametrize(("version", "code"), [("0.1.0", 3), ("0.2.0", 0)])
def test_an_older_runs_masking_cannot_pass_a_failed_answer(
    shop, make_project, baremo, version, code
):
    case = Case("a", "¿Titular?", ("[NAME_1]",), critical=Critical.UNSTATED)
    failed = ScoredAnswer("", 0, Answer("[NAME_1] nota=2"), scores={"rubric": Score(0, "Es otro.")})
    old = make_run({"a": [failed]}, cases=[case], baremo_version=version)
    stored(make_project(shop.config()), old)
    assert [baremo("rescore", "last").code for _ in range(2)] == [code, code]
