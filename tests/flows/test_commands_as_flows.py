import json
import logging
from datetime import UTC, datetime, timedelta

import pytest

from baremo.app.runs import evaluation
from baremo.domain.case_ids import short_id
from baremo.store.questions import QuestionRepository
from support.loopback import Reply
from support.shop import RUBRIC, cases

pytestmark = pytest.mark.prefect


@pytest.fixture
def webhook(serve):
    hook = serve(lambda request: "ok")
    hook.config = f'[notify]\nwebhook = "{hook.url}/hook"\n'
    hook.told = lambda: [request.json["text"] for request in hook.requests]
    return hook


def test_each_verdict_is_a_named_state_with_tasks_and_artifacts(
    shop, make_project, baremo, with_prefect, webhook
):
    secret = {"input": "pregunta reservada", "critical": True}
    make_project(shop.config(scoring=RUBRIC + webhook.config), cases(3, q1=secret))
    ended = []
    for answer in ("nota=2", "nota=2", "sin nota", "nota=0"):
        shop.answers["pregunta reservada"] = answer
        result = baremo("run", "--json")
        ended.append((result.code, with_prefect.last_flow_run()["state_name"]))
    assert ended == [(0, "Go"), (0, "Go"), (3, "Inconclusive"), (1, "No-Go")]
    shown = with_prefect.artifacts(with_prefect.last_flow_run())
    assert shown["project-verdict"].startswith("# No-Go") and shown["progress"] == 100
    assert "| q1 | real | unstated | 0.00 |" in shown["project-failing-cases"]
    assert shown["project-trend"].count("| go |") == 2
    assert [text.split(" in run")[0] for text in webhook.told()] == [
        "baremo, project: the verdict changed from Go to Inconclusive",
        "baremo, project: the verdict changed from Inconclusive to No-Go",
    ]
    assert "reservada" not in json.dumps([shown, webhook.told()])


def test_a_regression_is_told_although_the_verdict_holds(
    shop, make_project, baremo, with_prefect, webhook
):
    make_project(shop.config("repeats = 5", RUBRIC + webhook.config), cases(6))
    baremo("run")
    shop.answers |= {"q1": "nota=1", "q2": "nota=1"}
    assert baremo("run").code == 0
    assert ["regression" in text for text in webhook.told()] == [True]


def test_a_fault_fails_the_flow_and_the_command_alike(make_project, baremo, with_prefect, webhook):
    make_project(webhook.config)
    result = baremo("run")
    assert result.code == 2 and "The set is empty" in result.err and "Traceback" not in result.err
    assert with_prefect.last_flow_run()["state_name"] == "Failed"
    assert "the eval flow failed" in webhook.told()[0]
    run = with_prefect.last_flow_run()
    logged = [each["message"] for each in with_prefect.logs(run) if each["level"] > logging.INFO]
    assert logged == [run["state"]["message"]] and logged[0].startswith("The set is empty")


def test_a_crash_reaches_prefect_without_its_message(make_project, with_prefect, monkeypatch):
    from baremo.cli.main import call

    def crash(*arguments):
        raise ValueError("la celda " + "dice Fresia Huenchumán")

    make_project()
    monkeypatch.setattr(evaluation, "plan_run", crash)
    assert call(["run"]) == 4
    with_prefect.flush()
    recorded = json.dumps([with_prefect.last_flow_run(), with_prefect.post("logs/filter")])
    assert "crashed with ValueError" in recorded and "Fresia" not in recorded


def test_a_stage_that_meets_a_passing_fault_is_retried(
    serve, shop, make_project, baremo, with_prefect, monkeypatch
):
    from baremo.flows.eval import plan

    monkeypatch.setattr(plan, "retry_delay_seconds", 0.01)
    replies = [Reply(status=503), "v7"]
    version = serve(lambda request: replies.pop(0))
    tracks = f'[target.tracks]\nversion_url = "{version.url}/version"'
    make_project(shop.config(scoring=RUBRIC + tracks), cases(1))
    assert (baremo("run").code, len(version.requests)) == (0, 2)


def test_ingest_shows_its_validation_and_does_not_name_the_log(make_project, baremo, with_prefect):
    make_project("", {"reservado.jsonl": '{"question": "¿Cuánto cuesta el envío?"}\n'})
    assert baremo("ingest", "reservado.jsonl", "--json").json["questions"] == 1
    assert "reservado" not in json.dumps(with_prefect.last_flow_run())
    assert (
        "| passed |"
        in with_prefect.artifacts(with_prefect.last_flow_run())["project-great-expectations"]
    )


def test_silent_logs_are_told(make_project, with_prefect, webhook, monkeypatch):
    from baremo.flows.ingest_and_sample import ingest_and_sample

    log = {"logs/a.jsonl": '{"question": "¿Cuánto cuesta el envío?"}\n'}
    root = str(make_project(f'[ingest]\nlogs = ["logs"]\n{webhook.config}', log).root)
    ingest_and_sample(root)
    ingest_and_sample(root)
    assert webhook.told() == []
    monkeypatch.setattr(
        QuestionRepository, "last_arrival", lambda _: datetime.now(UTC) - timedelta(hours=49)
    )
    ingest_and_sample(root)
    assert "logs have stopped arriving" in webhook.told()[0]


def test_the_bug_inbox_says_what_it_added(make_project, baremo, with_prefect):
    make_project("", {"inbox/a.csv": "input,expected\n¿Hay algo reservado?,No\n"})
    (bug,) = baremo("bug", "--json").json["bugs"]
    run = with_prefect.last_flow_run()
    assert run["state"]["message"] == f"Added 1 case: {short_id(bug['id'])}."
    assert f"| {short_id(bug['id'])} | added |" in with_prefect.artifacts(run)["project-bugs"]
    assert with_prefect.graph(run, tasks=4) == {
        "read and anonymize": set(),
        "add to the set": {"read and anonymize"},
        "try the bad answers": {"add to the set"},
        "show bugs": {"add to the set"},
    }


def test_a_drifted_judge_loses_its_calibration(shop, make_project, baremo, with_prefect, webhook):
    from baremo.flows.judge_drift import judge_drift

    from support.loopback import completion

    labels = [{"input": f"p{n}", "answer": f"nota={n % 3}", "label": n % 3} for n in range(12)]
    files = cases(2) | {"mine.json": labels}
    root = str(make_project(shop.config(scoring=RUBRIC + webhook.config, judge=""), files).root)
    assert (baremo("calibrate", "mine.json").code, baremo("run").code) == (0, 0)
    assert judge_drift(root, return_state=True).name == "Completed"
    shop.score = lambda request: completion({"reasoning": "Todo bien.", "score": 2})
    assert judge_drift(root, return_state=True).name == "Drifted"
    assert "the judge has drifted on rubric" in webhook.told()[0]
    assert baremo("run").code == 3


def test_a_server_that_is_down_is_a_clear_error(serve, make_project, baremo, monkeypatch):
    gone = serve(lambda request: "")
    gone.stop()
    make_project()
    monkeypatch.setenv("PREFECT_API_URL", f"{gone.url}/api")
    result = baremo("run")
    assert result.code == 2 and "unset PREFECT_API_URL" in result.err
