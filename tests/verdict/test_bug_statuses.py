import pytest

from baremo.domain.cases import Case, Source
from baremo.domain.metrics import Metric
from baremo.domain.verdicts import BugStatus
from baremo.verdict.decide import decide
from support.runs import make_run

METRICS = (Metric("rubric", 1.6), Metric("bias", 0.9))


@pytest.mark.parametrize(
    ("rubric", "bias", "earlier", "status"),
    [
        (2, 1, "open", "fixed"),
        (2, 1, "reopened", "fixed"),
        (1, 1, "open", "open"),
        (1, 1, "fixed", "reopened"),
        (2, 0.5, "fixed", "reopened"),
        (None, 0.5, "fixed", "reopened"),
        (None, 1, "open", "open"),
        (2, None, "open", "open"),
        (2, None, "fixed", "fixed"),
    ],
)
def test_only_scores_that_were_had_move_a_bug(rubric, bias, earlier, status):
    bug = Case("bug", "?", source=Source.BUG)
    scores = {"bug": [{"rubric": rubric, "bias": bias}], "other": [{"rubric": 2, "bias": 1}]}
    run = make_run(scores, cases=[bug], metrics=METRICS)
    outcome = decide(run.cases, run.answers, run.rules, {"bug": BugStatus(earlier)})
    assert [result.bug for result in outcome.cases] == [status, None]
