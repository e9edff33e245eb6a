"""A calibration that an earlier release made with the local judge's first rules."""

import json
from datetime import UTC, datetime

from baremo.domain.fingerprints import fingerprint
from baremo.local_model.files import REVISION
from baremo.scoring.judges.embedded.judge import EmbeddedJudge
from baremo.stages.calibrate.status import calibration_status

FIRST_RULES = "ddf05c50ef658b7d"


def test_it_stops_counting_and_says_why_and_how_to_renew_it(make_project):
    project = make_project('[judge]\nprovider = "local"\n[metrics]\nfaithfulness = 0.8')
    (metric,) = project.config.judged_metrics
    fields = {
        "passed": True,
        "withdrawn": False,
        "calibrated_at": datetime.now(UTC).isoformat(),
        "judge": "local",
        "fingerprint": fingerprint(["local", REVISION, FIRST_RULES, metric.name, metric.levels]),
        "served_models": [],
        "model_labelled": False,
        "scores": {"0": {"0": 15}, "1": {"1": 15}},
    }
    entry = fields | {"check": fingerprint([metric.name, fields])}
    document = {"format": 1, "metrics": {metric.name: entry}}
    (project.root / "calibration.json").write_text(json.dumps(document))

    why = calibration_status(project, EmbeddedJudge(project), ()).uncalibrated[metric.name]

    assert "this release of baremo changed the local judge" in why
    assert "saved labels" in why
