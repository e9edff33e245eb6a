import json

import pytest

from support.logs import chat, jsonl, word

pytestmark = pytest.mark.prefect

EDGES = {
    "find logs": set(),
    "read and mask": {"find logs"},
    "check identifiers": {"read and mask"},
    "check quality": {"read and mask"},
    "save": {"check identifiers", "check quality"},
    "show checks": {"check identifiers", "check quality"},
    "notify": {"check quality"},
    "load questions": {"save"},
    "pick": {"load questions"},
    "add candidates": {"pick"},
}


def recorded(server, run):
    return json.dumps([run, server.logs(run), server.of_flow_run("artifacts", run)])


def test_the_daily_flow_is_a_graph_that_tells_what_it_read_and_added(make_project, with_prefect):
    from baremo.flows.ingest_and_sample import ingest_and_sample

    lines = jsonl(*(chat(f"reservada {word(n)}") for n in range(20))) + b"roto\n" * 10
    files = {"logs/fresia.jsonl": lines, "logs/eusebio.json": {"x": 1}}
    root = make_project('[ingest]\nlogs = ["logs/"]\n[sample]\nn = 2', files).root

    state = ingest_and_sample(str(root), return_state=True)

    assert (state.name, state.is_completed()) == ("Unknown format", False)
    for told in (
        "In logs/, 10 of 31 new lines are malformed (32%; there should be few).",
        "From logs/: 20 new questions in 2 files (chat), 10 new malformed lines,",
        "1 file in an unknown format.",
        "Added 2 candidates from 20 questions: case-",
    ):
        assert told in state.message
    run = with_prefect.last_flow_run()
    shown = recorded(with_prefect, run)
    assert "| FAILED | 0.32 |" in shown
    assert "In logs/, 20 questions have no readable time" in shown
    assert not [raw for raw in ("reservada", "fresia", "eusebio") if raw in shown]
    assert with_prefect.graph(run, tasks=len(EDGES)) == EDGES


def test_only_the_command_names_the_file_that_cannot_be_read(make_project, baremo, with_prefect):
    make_project('[ingest]\nlogs = ["logs/"]', {"logs/reservado.jsonl": jsonl({"dice": "hola"})})
    assert "reservado.jsonl has no question" in baremo("ingest").err
    shown = recorded(with_prefect, with_prefect.last_flow_run())
    assert "A file in logs/ has no question" in shown and "reservado" not in shown
