import io
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest

from baremo.domain.answers import Answer, CheckResult, Missing, Overrule, Score, ScoredAnswer
from baremo.domain.labels import Label
from baremo.domain.metrics import Metric
from baremo.domain.run_json import run_document, to_json
from baremo.formats.read import read_rows
from baremo.formats.write import write_table
from baremo.stages.calibrate import label_file
from baremo.stages.calibrate.random_draw import draw_at_random, human_estimates
from support.runs import ON_RUBRIC, make_run, stored

(ON_IT,) = ON_RUBRIC


def said(text, score, metric="rubric", **more):
    score = Missing("down") if score is None else Score(score, "")
    return ScoredAnswer("", 1, Answer(text), scores={metric: score}, **more)


def lenient_run(day=1, cases=100):
    """The judge gives 2 throughout, and people would give 0 to a tenth."""
    answers = {f"c{n}": [said(f"{n} merece {2 * (n % 10 > 0)}", 2)] for n in range(cases)}
    return make_run(answers, day)


def deserved(item):
    return int(item.answer.text[-1])


def labelled(run, size, labeller="Ana", metric=ON_IT):
    return [Label(item, deserved(item), labeller) for item in draw_at_random(run, metric, size)]


def in_sql(baremo):
    rows = baremo("sql", "SELECT human_estimate FROM runs ORDER BY position", "--json").json
    return [row["human_estimate"] for row in rows]


def test_from_the_terminal_to_every_place_that_shows_it(project_with, baremo, monkeypatch):
    before, run = lenient_run(0), lenient_run()
    project = project_with()
    stored(project, before, run)
    marks = [label.value for label in labelled(run, 30)]
    assert baremo("compare", "--json").json["human_estimate"] is None

    def typing(keys, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(map(str, keys))))
        return baremo("label", "--random", "--labeller", "Ana", *arguments)

    stopped = typing([marks[0], "s", *marks[2:4], "q"])
    found = typing([marks[1], *marks[4:]], "--json").json["human_estimate"]

    assert "rests on 3 labels drawn at random. 1 skipped answer widens" in stopped.out
    assert (found["labels"], found["skipped"], found["judge_mean"]) == (30, 0, 2)
    assert found["mean"] == pytest.approx(sum(marks) / 30)
    # This draw happens to miss all ten failures, as one in 44 does. The interval stays open.
    assert found["interval"] == pytest.approx([1.81, 2], abs=0.005)
    assert baremo("compare", "--json").json["human_estimate"] == found
    assert f"After. People would have scored this run {found['mean']:.2f}" in baremo("compare").out
    none, in_view = in_sql(baremo)
    assert none is None
    assert in_view == {key: found[key] for key in in_view}
    assert in_view.keys() >= {"mean", "interval", "labels"}

    config = project.root / "baremo.toml"
    config.write_text('language = "es"\n' + config.read_text("utf-8"), "utf-8")
    report = baremo("report", "--html", "r.html", "--markdown", "r.md", "--json").json
    assert report["human_estimate"] == found
    for page in ("r.html", "r.md"):
        assert "Las personas habrían dado a esta ejecución un 2,00" in Path(page).read_text("utf-8")

    baremo("forget", "--case", label_file.load_labels(project)[5].item.case.id)
    after = in_sql(baremo)[1]
    assert after["labels"] == 29
    assert baremo("compare", "--json").json["human_estimate"]["skipped"] == 0

    label_file.labels_path(project).write_text("<<<<<<< HEAD\n{")
    damaged = baremo("report")
    assert (damaged.code, damaged.err.count("There is no human estimate")) == (0, 1)
    assert in_sql(baremo) == [None, None]


def test_a_sheet_from_a_runs_file_and_a_runner_with_no_store(project_with, baremo):
    project, run = project_with(), lenient_run(cases=15)
    Path("run.json").write_bytes(to_json(run_document(run)))

    def fill(name, label, *arguments):
        baremo("label", "--run", "run.json", "--export", name, *arguments)
        rows = [row.cells for row in read_rows(Path(name))]
        rows = [row | {"label": label(row["answer"]), "labeller": "model-x"} for row in rows]
        write_table(Path(name), list(rows[0]), rows[::-1])

    fill("random.xlsx", lambda answer: answer[-1], "--random", "-n", 12)
    fill("stratified.csv", lambda answer: 1, "-n", 20)
    baremo("calibrate", "random.xlsx")
    (calibration,) = baremo("calibrate", "stratified.csv", "--json").json["metrics"]
    shutil.rmtree(project.store_folder)

    found = baremo("compare", "run.json", "run.json", "--json").json["human_estimate"]
    shown = baremo("compare", "run.json", "run.json").out

    assert found["mean"] == pytest.approx(sum(label.value for label in labelled(run, 12)) / 12)
    assert (found["labels"], found["model_labelled"]) == (12, True)
    assert "The model that labelled would have" in shown
    assert "People" not in shown
    assert not project.store_folder.exists()
    assert [any(row) for row in calibration["confusion"]] == [False, True, False]

    Path("bad.csv").write_text("input,answer,label,random_draw\nHola,Buenas,2,12.345.678-5\n")
    assert "its random_draw is not as" in baremo("calibrate", "bad.csv").err


def test_the_draw_is_the_runs_own_and_a_larger_one_extends_it():
    run = lenient_run()
    drawn = draw_at_random(run, ON_IT, 30)

    assert draw_at_random(replace(run, answers=run.answers[::-1]), ON_IT, 60)[:30] == drawn
    assert [i.key for i in draw_at_random(lenient_run(2), ON_IT, 30)] != [i.key for i in drawn]
    assert human_estimates(lenient_run(2), labelled(run, 30)) == ()


def test_over_many_draws_from_a_run_it_is_right():
    run = lenient_run(cases=60)
    runs = (replace(run, run_id=f"20260302-090000-{n:06}") for n in range(60))

    found = [human_estimates(each, labelled(each, 30))[0] for each in runs]

    assert sum(each.interval[0] <= 1.8 <= each.interval[1] for each in found) >= 0.93 * 60
    assert fmean(each.mean for each in found) == pytest.approx(1.8, abs=0.03)


def test_with_every_answer_labelled_it_is_the_runs_own_kind_of_mean():
    unanswered = ScoredAnswer("", 1, Missing("timeout"), scores={"rubric": Missing("timeout")})
    run = make_run(
        {
            "repeated": [
                said("merece 2", 2),
                said("Merece  2", 1),
                said("merece 2", 2),
                said("merece 0", 2),
            ],
            "checked": [
                said("merece 2", 2, checks=(CheckResult("contains", False),)),
                said("merece 1", 1),
            ],
            "unscored": [said("merece 1", None), unanswered],
            "overruled": [said("merece 1", 2, overrules=(Overrule("rubric", 1, "Ana", "Falta"),))],
            "unanswered": [unanswered],
        }
    )

    (found,) = human_estimates(run, labelled(run, 30))

    assert (found.labels, found.mean, found.interval) == (5, 1, (1, 1))
    assert found.judge_mean == pytest.approx((7 / 4 + 1 / 2 + 10 / 6 + 2) / 4)


def test_people_count_before_a_model_and_as_their_mean():
    run = make_run({"a": [said("merece 2", 2)]})
    (ana,) = labelled(run, 1)
    others = [replace(ana, value=1, labeller="Luis"), replace(ana, value=0, labeller="modelo")]

    (found,) = human_estimates(run, [ana, *others])

    assert (found.mean, found.labels, found.model_labelled) == (1.5, 1, False)


def test_on_a_metric_it_is_the_share_that_people_would_pass(project_with, baremo):
    bias = Metric("bias", 0.9)
    answers = {
        f"c{n}": [said(f"merece {int(n >= 5)}", 0.5 + 0.4 * (n >= 4), "bias")] for n in range(20)
    }
    run, project = make_run(answers, metrics=[bias]), project_with("[metrics]\nbias = true")
    stored(project, run)
    label_file.save_labels(project, labelled(run, 20, metric=bias))

    found = baremo("report", "--markdown", "r.md", "--json").json["human_estimate"]

    assert (found["mean"], found["judge_mean"], found["threshold"]) == (0.75, 0.8, 0.8)
    assert "People would have passed 75% of the answers" in Path("r.md").read_text("utf-8")
    assert "It is below the threshold of 80%" in Path("r.md").read_text("utf-8")
