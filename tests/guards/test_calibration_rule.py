"""The edges of the calibration rule, and every place where a verdict must ask for it."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

import pytest

from baremo.app.runs.evaluation import Evaluation
from baremo.app.runs.plan import RunOptions
from baremo.app.workspace import Workspace
from baremo.config.judge import CalibrationConfig
from baremo.domain.metrics import Metric
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.open import open_judge
from baremo.stages.calibrate.records import read_record, write_records
from baremo.stages.calibrate.rule import Assessment, ConfusionMatrix, assess, score_as_label
from baremo.stages.calibrate.status import calibration_status
from support.judging import RUBRIC, judge_table, label_lines, obedient

TARGET = 'repeats = 1\nretries = 0\n[target]\nkind = "recorded"\ntracks.model = "bot-1"\n'
FILES = {
    "labels.jsonl": label_lines([(2, 2)] * 7 + [(0, 0)] * 3, labeller="Ana"),
    "cases/set.json": [{"id": "hola", "input": "Hola", "answer": "Buenas"}],
}


def test_a_missing_score_counts_as_a_disagreement():
    result, shortfalls = assess(
        ConfusionMatrix([[5, 0], [0, 10]], [0, 4]), CalibrationConfig(min_kappa=0.1)
    )
    assert (result, shortfalls) == (
        Assessment.UNDECIDED,
        ["the judge agrees on 15 of 19, under 80%"],
    )


def test_a_score_at_the_threshold_is_a_pass_as_it_is_in_a_verdict():
    assert [score_as_label(score, Metric("bias", 0.9)) for score in (0.8999, 0.9)] == [0, 1]


def test_ten_scored_failures_settle_a_calibration():
    assert ConfusionMatrix([[9, 0], [0, 9]], [1, 0]).provisional
    assert not ConfusionMatrix([[10, 0], [0, 9]], [0, 0]).provisional


@pytest.fixture
def judge(serve):
    return serve(obedient)


@pytest.fixture
def project(make_project, judge):
    project = make_project(TARGET + judge_table(judge) + RUBRIC, FILES)
    assert Workspace(project).calibration.calibrate(file="labels.jsonl").calibrated
    return project


def status_of(project):
    return calibration_status(project, open_judge(project, Anonymizer.of(project)), ())


def test_a_calibration_recorded_as_failed_stays_so_whatever_its_scores(project):
    write_records(project, [replace(read_record(project, "rubric"), passed=False)])
    assert status_of(project).uncalibrated == {"rubric": "its last calibration failed"}


def test_a_models_labels_on_one_metric_are_not_hidden_by_a_persons_on_another(make_project, judge):
    pairs = [(1, 1)] * 7 + [(0, 0)] * 3
    both = label_lines(pairs, metric="g_eval", labeller="Ana")
    both += label_lines(pairs, metric="bias", labeller="Ana")
    config = f"{TARGET}{judge_table(judge)}[metrics]\ng_eval = true\nbias = true"
    project = make_project(config, FILES | {"labels.jsonl": both})
    Workspace(project).calibration.calibrate(file="labels.jsonl")
    first = read_record(project, project.config.selected_metrics[0].name)
    write_records(project, [replace(first, model_labelled=True)])
    assert status_of(project).model_labelled


def test_rescore_asks_for_todays_calibration(project, judge, baremo):
    assert baremo("run").code == 0
    judge.handle = partial(obedient, model="mock-2")
    assert baremo("rescore", "last").code == 3


def test_a_go_is_not_repeated_once_its_calibration_has_aged(project, baremo, monkeypatch):
    assert baremo("run").code == 0
    today = read_record(project, "rubric").calibrated_at

    class Later(type(today)):
        @classmethod
        def now(cls, zone):
            return today + timedelta(91)

    monkeypatch.setattr("baremo.stages.calibrate.status.datetime", Later)
    assert baremo("run", "--if-changed").code == 3


def would_stay_inconclusive(project):
    with Evaluation(Workspace(project), RunOptions(if_changed=True)) as evaluation:
        evaluation.plan()
        return evaluation.unchanged_inconclusive()


def test_a_schedule_need_not_repeat_a_run_that_only_lacks_calibration(make_project, judge, baremo):
    project = make_project(TARGET + judge_table(judge) + RUBRIC, FILES)
    assert not would_stay_inconclusive(project)
    assert baremo("run").code == 3
    assert would_stay_inconclusive(project)
    Workspace(project).calibration.calibrate(file="labels.jsonl")
    assert not would_stay_inconclusive(project)
