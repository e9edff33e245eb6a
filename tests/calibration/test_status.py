import json
from dataclasses import replace
from datetime import timedelta
from functools import partial

import pytest

from baremo.app.calibration import DriftCheck
from baremo.app.workspace import Workspace
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.open import open_judge
from baremo.stages.calibrate import label_file
from baremo.stages.calibrate.records import read_record, write_records
from baremo.stages.calibrate.status import calibration_status
from baremo.store.store import Store
from support.judging import RUBRIC, label_lines, lenient, obedient
from support.providers import error


def why_not(project, served=("mock-1",), metric="rubric"):
    judge = open_judge(project, Anonymizer.of(project))
    return calibration_status(project, judge, served).uncalibrated.get(metric)


@pytest.fixture
def project(project_with):
    project = project_with()
    assert Workspace(project).calibration.calibrate(file="good.jsonl").calibrated
    assert why_not(project) is None
    return project


def age(project, days):
    record = read_record(project, "rubric")
    write_records(project, [replace(record, calibrated_at=record.calibrated_at - timedelta(days))])


def test_what_makes_it_stale(project, project_with):
    assert "now compatible/b" in why_not(project_with(settings='model = "b"'))
    assert "stale" in why_not(project_with(settings='instructions = "Sé estricto."'))
    assert "stale" in why_not(project_with(RUBRIC.replace("Nunca", "Jamás")))
    assert "another model (mock-2)" in why_not(project, ["mock-1", "mock-2"])
    assert "today's thresholds" in why_not(project_with(RUBRIC + "[calibration]\nmin_labels = 13"))
    assert why_not(project_with(RUBRIC + "[threshold]\nmean = 1.9")) is None


def test_a_run_notices_another_served_model(project, judge, baremo):
    judge.handle = partial(obedient, model="mock-2")

    assert baremo("run").code == 3


def test_age(project, project_with):
    age(project, 89)
    assert why_not(project) is None
    age(project, 2)
    assert "over 90 days old" in why_not(project)
    assert why_not(project_with(RUBRIC + "[calibration]\nmax_age_days = 100")) is None
    age(project, -200)
    assert "future" in why_not(project)


def test_a_metrics_new_threshold_is_held_against_the_same_scores(project_with):
    files = {"l.jsonl": label_lines([(1, 0.9)] * 6 + [(0, 0.5)] * 4)}
    Workspace(project_with("[metrics]\ng_eval = 0.7", files)).calibration.calibrate(file="l.jsonl")

    assert why_not(project_with("[metrics]\ng_eval = 0.8"), metric="g_eval") is None
    assert why_not(project_with("[metrics]\ng_eval = 0.5"), metric="g_eval")


DAMAGE = [
    lambda text: "",
    lambda text: text[:-20],
    lambda text: "[]",
    lambda text: '{"passed": true}',
    lambda text: '{"format": 1, "metrics": {"rubric": true}}',
    lambda text: '{"format": 1, "metrics": {"rubric": {"passed": true}}}',
    lambda text: f"<<<<<<< ours\n{text}=======\n{text}>>>>>>> theirs\n",
    lambda text: text.replace('"format": 1', '"format": 2'),
    lambda text: text.replace('"calibrated_at": "20', '"calibrated_at": "21'),
    lambda text: text.replace('"model_labelled": false,', ""),
    lambda text: text.replace("mock-1", "mock-2"),
]


def test_a_damaged_record_is_no_calibration_and_is_mended_by_calibrating(project):
    path = project.root / "calibration.json"
    whole = path.read_text("utf-8")

    for damage in DAMAGE:
        path.write_text(damage(whole), "utf-8")
        assert "calibration.json" in why_not(project, served=())
    assert Workspace(project).calibration.calibrate().calibrated
    assert why_not(project) is None


def test_editing_a_failure_into_a_pass_does_not_work(project, judge, baremo):
    judge.handle = lenient
    Workspace(project).calibration.calibrate()
    path = project.root / "calibration.json"
    path.write_text(path.read_text("utf-8").replace('"passed": false', '"passed": true'), "utf-8")

    assert baremo("run").code == 3


def test_reformatting_the_record_is_harmless(project):
    path = project.root / "calibration.json"
    document = json.loads(path.read_bytes())
    path.write_text(json.dumps(document, indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")

    assert why_not(project) is None


def test_a_drifted_judge_loses_its_calibration_until_a_person_calibrates(project, judge):
    judge.handle = lenient

    assert Workspace(project).calibration.check_drift().withdrawn == ("rubric",)
    assert "withdrawn" in why_not(project)
    history = Store(project.store_folder).query("SELECT withdrawn FROM calibrations ORDER BY 1")
    assert history.rows() == [(False,), (True,)]
    judge.handle = obedient
    assert Workspace(project).calibration.check_drift() == DriftCheck()
    assert Workspace(project).calibration.calibrate().calibrated
    assert why_not(project) is None


def test_a_judge_that_still_agrees_is_renewed(project, judge):
    age(project, 100)
    judge.handle = partial(obedient, model="mock-2")

    assert Workspace(project).calibration.check_drift().renewed == ("rubric",)
    assert why_not(project, ["mock-2"]) is None


@pytest.mark.parametrize("lost", [b"merece", b"merece 0"])
def test_an_outage_is_not_drift(project, judge, lost):
    judge.handle = lambda request: error(500, "Down") if lost in request.body else obedient(request)

    assert Workspace(project).calibration.check_drift().unchecked == ("rubric",)
    assert why_not(project) is None


def test_drift_shows_through_a_partial_outage(project, judge):
    judge.handle = lambda r: error(500, "Down") if b"merece 1" in r.body else lenient(r)

    assert Workspace(project).calibration.check_drift().withdrawn == ("rubric",)


@pytest.mark.parametrize("left", [0, 5])
def test_erased_labels_are_not_drift(project, left):
    label_file.save_labels(project, label_file.load_labels(project)[:left])

    assert Workspace(project).calibration.check_drift().unchecked == ("rubric",)
    assert why_not(project) is None
