import random

import pytest

from baremo.app.workspace import Workspace
from baremo.domain.cases import Case, Source
from baremo.domain.metrics import Metric
from baremo.store import summaries
from support.runs import make_run, steady, stored


def test_a_point_has_the_runs_figures_and_what_changed(make_project, baremo):
    cases = [
        Case("a", "A", source=Source.EDGE, tags=("pago", "web")),
        Case("b", "B", tags=("web",)),
    ]
    first = make_run({"a": [2, 2], "b": [2, 2]}, cases=cases, tracked={"prompt": "1"})
    second = make_run({"a": [2, 0], "b": [2, 2]}, 1, cases=cases, tracked={"prompt": "2"})
    stored(make_project(), first, second)
    before, point = baremo("trends", "--json").json["points"]
    assert (before["changed"], point["changed"]) == ([], ["prompt"])
    assert (point["mean"], point["pass_rate"], point["flaky_cases"]) == (1.5, 0.5, 1)
    assert (point["by_source"], point["by_tag"]) == (
        {"edge": 1, "real": 2},
        {"pago": 1, "web": 1.5},
    )
    assert point["interval"] == list(second.outcome.interval)
    assert "tag: pago" in baremo("trends").out


def test_no_history_is_no_error(make_project, baremo):
    make_project()
    assert "no whole run" in baremo("trends").out
    assert baremo("trends", "--json").json["points"] == []


def test_partial_runs_stay_out_and_a_rescoring_takes_its_runs_place(make_project):
    project, first, second = make_project(), make_run(steady()), make_run(steady(), 1)
    rescorings = [make_run(steady(mark=day - 3), day, rescored_from=first.run_id) for day in (3, 4)]
    stored(project, first, second, make_run(steady(1), 2, partial=True), *rescorings)
    points = Workspace(project).trends.over_time().points
    assert [point.run_id for point in points] == [rescorings[1].run_id, second.run_id]
    assert (points[0].started_at, points[0].mean) == (first.started_at, 1)


def test_the_main_branch_is_shown_by_default(make_project, baremo):
    branches = [None, "main", "idea", "main", "idea"]
    stored(make_project(), *(make_run(steady(2), n, branch=b) for n, b in enumerate(branches)))

    def shown(*flags):
        return [point["branch"] for point in baremo("trends", *flags, "--json").json["points"]]

    assert shown() == [None, "main", "main"]
    assert shown("--last", 1) == ["main"]
    assert shown("--branch", "idea") == ["idea", "idea"]
    assert shown("--all-branches") == branches
    assert "idea, main" in baremo("trends", "--branch", "mian").err


@pytest.mark.parametrize(
    ("config", "shown"), [("", ("idea",)), ('[history]\nmain_branch = "trunk"', ("trunk",))]
)
def test_without_a_main_branch_the_latest_one_is_shown(make_project, config, shown):
    project = make_project(config)
    stored(project, make_run(steady(2), branch="trunk"), make_run(steady(2), 1, branch="idea"))
    assert Workspace(project).trends.over_time().branches == shown


def test_a_growing_set_does_not_move_the_panel(make_project):
    project = make_project()
    hard = [{f"hard{n}": [0] for n in range(3 * day)} for day in range(8)]
    stored(project, *(make_run(steady(4, 1) | new, day) for day, new in enumerate(hard)))
    found = Workspace(project).trends.over_time()
    assert found.points[-1].mean < 0.5
    assert ([point.panel for point in found.points], found.panel_cases) == ([2] * 8, 4)
    assert found.drift is None


def test_the_panel_starts_again_when_most_of_the_set_is_replaced(make_project):
    project = make_project()
    old, new = {"a": [2], "b": [2], "c": [2]}, {"a": [2], "x": [0], "y": [1]}
    stored(project, make_run(old), make_run(new, 1), make_run(new | {"y": [None]}, 2))
    assert [point.panel for point in Workspace(project).trends.over_time().points] == [None, 1, 1]


def drifting(judge_from=99):
    return [
        make_run(
            {f"c{n}": [1 if n < day else 2] for n in range(20)},
            day,
            tracked={"judge": str(day >= judge_from)},
        )
        for day in range(8)
    ]


def test_slow_drift_is_found_where_no_comparison_shows_it(make_project, baremo):
    stored(make_project(), *drifting())
    assert not baremo("compare", "--json").json["regressed"]
    assert baremo("trends", "--json").json["drift"]["fall"] == pytest.approx(0.35)
    assert "Drift: the fixed panel fell by 0.35 over the last 8 runs" in baremo("trends").out


def test_drift_is_not_measured_across_a_change_of_judge(make_project):
    project = make_project()
    stored(project, *drifting(judge_from=4))
    assert Workspace(project).trends.over_time().drift is None


def test_a_project_without_a_rubric_has_trends_on_what_it_has(make_project):
    project = make_project()
    stored(project, make_run({"a": [0.8], "b": [0.6]}, metrics=(Metric("g_eval", 0.7),)))
    assert (
        Workspace(project).trends.over_time().figure,
        Workspace(project).trends.over_time().points[0].panel,
    ) == ("overall", 0.7)
    stored(project, make_run({"a": [1.0], "b": [0.6]}, 1, metrics=(Metric("bias", 0.9),)))
    assert (
        Workspace(project).trends.over_time().figure,
        Workspace(project).trends.over_time().points[1].panel,
    ) == ("pass_rate", 0.5)


def test_the_cache_follows_overrules_and_new_runs_and_survives_damage(
    make_project, baremo, monkeypatch
):
    monkeypatch.setattr(summaries, "_WORTH_CACHING", 2)
    project, first = make_project(), make_run({"a": [0]})
    stored(project, first, make_run({"a": [1]}, 1))
    assert [point.mean for point in Workspace(project).trends.over_time().points] == [0, 1]
    baremo("overrule", first.run_id, "--case", "a", "--score", 2, "--by", "QA", "--reason", "Bien")
    assert [point.mean for point in Workspace(project).trends.over_time().points] == [2, 1]
    (project.store_folder / "cache" / "run_summaries.parquet").write_bytes(b"torn")
    stored(project, make_run({"a": [0]}, 2))
    assert [point.mean for point in Workspace(project).trends.over_time().points] == [2, 1, 0]


def noisy_runs(count):
    dice = random.Random(0)
    return [
        make_run({name: dice.choices((2, 0), (9, 1), k=5) for name in steady()}, day)
        for day in range(count)
    ]


@pytest.mark.parametrize("runs", [1, 12])
def test_the_proposed_threshold_is_under_the_level_by_the_noise(make_project, baremo, runs):
    project = make_project()
    stored(project, *noisy_runs(runs))
    config = (project.root / "baremo.toml").read_bytes()
    found = baremo("thresholds", "--json").json
    (proposal,) = found["proposals"]
    assert proposal["noise"] == pytest.approx(0.06, abs=0.015)
    assert 0.12 < proposal["level"] - proposal["supported"] < 0.25
    assert {replay["replayed"] for replay in found["replays"]} == {"go"}
    assert (project.root / "baremo.toml").read_bytes() == config


def test_a_change_of_the_target_is_not_noise(make_project, baremo):
    marks = enumerate([2, 2, 1, 1])
    stored(
        make_project(), *(make_run(steady(mark=m), n, tracked={"model": str(m)}) for n, m in marks)
    )
    found = baremo("thresholds", "--json").json
    (proposal,) = found["proposals"]
    assert (found["steady_runs"], proposal["noise"], proposal["supported"]) == (2, 0, 1)
    assert proposal["miss_chance"] == 1


def test_one_run_of_one_repeat_shows_no_noise(make_project, baremo):
    stored(make_project(), make_run(steady(repeats=1)))
    assert "run again with nothing changed" in baremo("thresholds").out


def test_past_runs_are_replayed_under_other_thresholds(make_project, baremo):
    metrics = (Metric("rubric", 1.6), Metric("faithfulness", 0.8))
    runs = [
        make_run(steady(3, mark={"rubric": 2, "faithfulness": mark}), day, metrics=metrics)
        for day, mark in enumerate([0.9, 0.85, 0.7])
    ]
    stored(make_project(), *runs)
    replays = baremo("thresholds", "--metric", "faithfulness=0,9", "--json").json["replays"]
    assert [(r["verdict"], r["replayed"]) for r in replays] == [
        ("go", "go"),
        ("go", "no_go"),
        ("no_go", "no_go"),
    ]
    assert "1 of 3 runs would get another verdict" in baremo("thresholds", "--pass-rate", 0).out
    for flags in (["--mean", 3], ["--metric", "bias=1"], ["--metric", "x"], ["--last", 0]):
        assert baremo("thresholds", *flags).code == 2
