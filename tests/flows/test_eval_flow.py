"""What the UI is given of an eval: its graph, its message, its log and its artifacts."""

import json

import pytest

from support.loopback import Reply
from support.shop import RUBRIC, cases

pytestmark = pytest.mark.prefect


def test_a_reused_verdict_links_to_its_run(shop, make_project, baremo, with_prefect):
    tracks = '[target.tracks]\nmodel = "uno"'
    make_project(shop.config("repeats = 1", RUBRIC + tracks), cases(1))
    run_id = baremo("run", "--json").json["run_id"]
    first = with_prefect.last_flow_run()

    assert baremo("run", "--if-changed").code == 0

    again = with_prefect.last_flow_run()
    assert (again["state_name"], len(shop.bot.requests)) == ("Go", 1)
    assert f"Nothing has changed since run {run_id}." in again["state"]["message"]
    link = f"/runs/flow-run/{first['id']})"
    assert link in with_prefect.artifacts(again)["project-reused-verdict"]
    assert with_prefect.graph(first, tasks=9) == {
        "plan": set(),
        "check history": {"plan"},
        "ask and score": {"plan", "check history"},
        "decide": {"ask and score"},
        "store": {"decide"},
        "show verdict": {"decide", "store"},
        "announce": {"store"},
        "read history": {"store"},
        "show trend": {"read history"},
    }
    assert with_prefect.graph(again, tasks=3)["show reused verdict"] == {"check history"}


def test_an_inconclusive_names_cases_and_causes_and_quotes_no_server(
    shop, make_project, baremo, with_prefect
):
    shop.answers |= {"algo reservado": Reply({"error": "algo reservado"}, 500), "q2": "sin nota"}
    make_project(shop.config("repeats = 1"), cases(4, q1={"input": "algo reservado"}))

    assert baremo("run", "--case", "q1", "--case", "q2", "--case", "q3").code == 3

    run = with_prefect.last_flow_run()
    message, shown = run["state"]["message"], with_prefect.artifacts(run)
    assert message.startswith("This is a partial run")
    assert "No answer for q1: the target answered HTTP 500" in message
    assert "No score for q2: The judge's reply holds no score." in message
    assert shown["project-verdict"].startswith("# Inconclusive (partial run)")
    assert "holds no score | q2 |" in shown["project-verdict"]
    assert "reservado" not in json.dumps([run, shown, with_prefect.logs(run)])


def test_a_stopped_run_says_why_and_is_not_stored(shop, make_project, baremo, with_prefect):
    shop.score = lambda request: Reply({"error": {"message": "algo reservado"}}, 401)
    make_project(shop.config("repeats = 1"), cases(1))

    assert baremo("run").code == 3

    run = with_prefect.last_flow_run()
    assert run["state_name"] == "Stopped" and "HTTP 401" in run["state"]["message"]
    assert "reservado" not in json.dumps([run, with_prefect.artifacts(run), with_prefect.logs(run)])
    assert baremo("sql", "FROM runs", "--json").json == []
