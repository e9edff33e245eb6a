import gzip
import io
import json
import socket
import subprocess
import sys
import threading
from datetime import UTC, datetime

import polars as pl
import pytest
from baremo.flows.support.errors import MaskedError

from baremo.app.workspace import Workspace
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest.check import BatchRefused
from baremo.stages.ingest.report import LogError
from baremo.store.store import Store
from support.logs import asked, assistant, chat, counts, ingest, jsonl, stored, user, word
from support.loopback import Reply

RUT, EMAIL = "12.345.678-5", "marta.soto@correo.cl"
MANY = [f"pregunta {word(number)}" for number in range(50)]


def everything_written(project):
    files = [path for path in project.store_folder.rglob("*") if path.is_file()]
    tables = [pl.read_parquet(path).write_json() for path in files if path.suffix == ".parquet"]
    return " ".join([*map(str, files), *tables, *(f.read_text("latin-1") for f in files)])


def test_nothing_raw_is_written_or_shown(make_project, baremo):
    turns = [
        user(f"Mi correo es {EMAIL}"),
        assistant("Anotado."),
        user(f"Mi RUT es {RUT}, ¿saldo?"),
    ]
    good = chat("", f"El RUT {RUT} debe $1.250.000", user="cliente-marta", feedback="bad")
    good |= {"request": {"messages": turns}, "comment": f"escríbanme a {EMAIL}"}
    content = jsonl(good) + f'{{"question": "{RUT}\n'.encode() + jsonl({EMAIL: RUT})
    project = make_project(files={f"logs/de {EMAIL} secreto.jsonl": content})

    result = baremo("ingest", "logs")

    assert result.code == 0
    assert "1 malformed or too long (line 2)" in result.out
    assert "1 with no question or of an unknown shape (line 3)" in result.out
    (row,) = stored(project)
    assert (row["text"], row["answer"]) == (
        "Mi RUT es [RUT_1], ¿saldo?",
        "El RUT [RUT_1] debe $1.250.000",
    )
    assert json.loads(row["history_json"])[0] == user("Mi correo es [EMAIL_1]")
    assert (row["users"], row["disliked"], row["comment"]) == (1, 1, "escríbanme a [EMAIL_1]")
    written = everything_written(project)
    assert not [raw for raw in (RUT, EMAIL, "cliente-marta", "secreto") if raw in written]
    assert not [raw for raw in (RUT, EMAIL) if raw in result.out + result.err]


def test_repeats_are_merged_and_counted(make_project):
    questions = ["¿Hay stock?", "hay  STOCK", f"soy el rut {RUT}", "soy el rut 9.876.543-3"]
    project = make_project(files={"a.jsonl": asked(*questions, "¿Hay stock?")})
    result = ingest(project, paths=["a.jsonl"])
    assert (result.questions, result.kept) == (5, 2)
    assert counts(project) == {"¿Hay stock?": 3, "soy el rut [RUT_1]": 2}
    assert len(result.expectations) == 9
    assert all(expectation.passed for expectation in result.expectations)


def test_a_log_is_read_once_whatever_its_name_packing_or_line_ends(make_project):
    content = asked(*MANY, *MANY)
    copies = {"b.log": content.replace(b"\n", b"\r\n"), "c.gz": gzip.compress(content)}
    project = make_project(files={"a.jsonl": content, "older.jsonl": asked(*MANY[:7]), **copies})
    assert Store(project.store_folder).questions.last_arrival() is None
    assert ingest(project, paths=["older.jsonl", "a.jsonl", "c.gz"]).questions == 100
    arrival = Store(project.store_folder).questions.last_arrival()
    assert ingest(project, paths=["*.*l", "b.log", "c.gz"]).questions == 0
    assert counts(project) == dict.fromkeys(sorted(MANY), 2)
    assert Store(project.store_folder).questions.last_arrival() == arrival <= datetime.now(UTC)


def test_a_log_that_grows_is_mended_and_rotates(make_project):
    project = make_project('[ingest]\nlogs = "logs"', {"logs/app.jsonl": b""})
    log = project.root / "logs" / "app.jsonl"
    assert ingest(project).questions == 0

    log.write_bytes(asked(*MANY[:3]) + b"roto\n" + asked(*MANY[4:10])[:-9])
    result = ingest(project)
    assert (result.questions, result.malformed, result.logs[0].unfinished) == (8, 1, True)

    log.write_bytes(asked(*MANY[:20], MANY[0]))
    assert ingest(project).questions == 13

    log.with_suffix(".jsonl.1.gz").write_bytes(gzip.compress(log.read_bytes() + asked(MANY[20])))
    log.write_bytes(asked(MANY[0], *MANY[21:]))
    assert ingest(project).questions == 31
    assert counts(project) == dict.fromkeys(MANY, 1) | {MANY[0]: 3}
    assert [
        row["n"] for row in stored(project, "SELECT count(DISTINCT log_key) n FROM ingests")
    ] == [2]


def test_overlapping_exports_count_a_trace_once(make_project):
    def export(*numbers):
        trace = {"timestamp": "2026-03-04T12:00:00Z", "projectId": "p", "page": numbers[0]}
        return {"data": [trace | {"id": f"t{n}", "input": MANY[n]} for n in numbers]}

    files = {"a.json": export(0, 1), "b.json": export(1, 2), "c.json": export(2, 3)}
    project = make_project(files=files)
    ingest(project, paths=["a.json", "b.json"])
    ingest(project, paths=["c.json"])
    assert counts(project) == dict.fromkeys(MANY[:4], 1)


def test_a_batchs_answers_join_their_own_requests(make_project):
    def requests(*questions):
        bodies = ({"messages": [user(question)]} for question in questions)
        return jsonl(*({"custom_id": f"r{n}", "body": body} for n, body in enumerate(bodies)))

    answer = {"custom_id": "r1", "response": {"body": chat("", f"Es {RUT}")["response"]}}
    files = {"marzo_in.jsonl": requests("uno", f"rut {RUT}"), "abril.jsonl": requests("a", "b")}
    project = make_project(files={**files, "marzo_out.jsonl": jsonl(answer)})
    ingest(project, paths=["*.jsonl"])
    answers = {row["text"]: row["answer"] for row in stored(project) if row["answer"]}
    assert answers == {"rut [RUT_1]": "Es [RUT_1]"}


def test_an_ingest_that_is_overtaken_adds_nothing(make_project):
    project = make_project(files={"a.jsonl": asked(*MANY), "b.jsonl": asked(*MANY[:5])})

    def overtaken(function, jobs):
        scans = list(map(function, jobs))
        ingest(project, paths=["b.jsonl"])
        return scans

    assert ingest(project, paths=["a.jsonl"], map_jobs=overtaken).questions == 45
    assert set(counts(project).values()) == {1}


def test_two_processes_at_once_store_a_log_once(make_project):
    project = make_project(files={"a.jsonl": asked(*MANY)})
    command = [sys.executable, "-m", "baremo", "ingest", "a.jsonl", "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    results = [json.loads(process.communicate()[0]) for process in processes]
    assert sorted(result["questions"] for result in results) == [0, 50]
    assert sum(counts(project).values()) == 50


def test_a_batch_with_an_identifier_left_is_not_stored(make_project, monkeypatch):
    project = make_project(files={"a.jsonl": jsonl(chat("¿Mi saldo?", f"Es del RUT {RUT}"))})
    with monkeypatch.context() as broken, pytest.raises(BatchRefused) as refusal:
        broken.setattr(Anonymizer, "mask_groups", lambda self, groups: groups)
        ingest(project, paths=["a.jsonl"])
    failed = [(e.column, e.unexpected) for e in refusal.value.expectations if not e.passed]
    assert failed == [("identifiers_left", 1)]
    assert RUT not in str(refusal.value) + everything_written(project)
    assert ingest(project, paths=["a.jsonl"]).kept == 1


def test_an_unknown_shape_shows_its_fields_and_the_mapping_to_write(make_project, baremo):
    files = {"a.jsonl": jsonl({"evento": {"dice": "¿Abren hoy?"}, EMAIL: RUT})}
    make_project(files=files)
    refusal = baremo("ingest", "a.jsonl")
    assert refusal.code == 2
    assert "evento.dice" in refusal.err
    assert "[ingest.fields]" in refusal.err
    assert not [raw for raw in ("Abren", EMAIL, RUT) if raw in refusal.err]

    project = make_project('[ingest.fields]\nquestion = "evento.dice"', files)
    assert baremo("ingest", "a.jsonl", "--json").json["kept"] == 1
    assert counts(project) == {"¿Abren hoy?": 1}


def test_a_table_with_unknown_headers_lists_them(make_project, baremo):
    make_project(files={"a.csv": "folio;lo dicho\n1;¿Abren hoy?\n"})
    assert "Its fields are: folio, lo dicho." in baremo("ingest", "a.csv").err


def test_a_table_with_no_header_is_not_quoted(make_project, baremo):
    make_project(files={"a.csv": f"eusebio,{RUT},dónde está mi pedido\notra,1,fila\n"})
    refusal = baremo("ingest", "a.csv")
    assert refusal.code == 2
    assert not [raw for raw in ("eusebio", RUT, "pedido") if raw in refusal.err]


@pytest.mark.parametrize("content", [asked("uno"), b"\x1f\x8b roto" * 9], ids=["read", "damaged"])
def test_a_name_in_a_logs_name_is_not_shown(make_project, baremo, content):
    make_project(files={"logs/chat Juan Pérez.jsonl": content})
    for path in ("logs", "logs/chat Juan Pérez.jsonl"):
        result = baremo("ingest", path, "--json")
        assert "chat [NAME_1].jsonl" in result.out + result.err


def test_a_stray_file_in_a_folder_stops_nothing_but_a_named_one_does(make_project, baremo):
    project = make_project(files={"logs/a.jsonl": asked("uno"), "logs/notas.json": {"x": 1}})
    assert baremo("ingest", "logs/a.jsonl", "logs/notas.json").code == 2
    assert "No such file" in baremo("ingest", "logs/b.jsonl").err
    assert "No log file" in baremo("ingest", "logs/*.csv").err
    assert counts(project) == {}
    assert "notas.json has no question in a known log format" in baremo("ingest", "logs").out
    assert counts(project) == {"uno": 1}


def test_a_damaged_file_in_a_folder_fails_the_command_and_the_rest_is_stored(make_project, baremo):
    project = make_project(files={"logs/a.jsonl": asked("uno"), "logs/b.gz": b"\x1f\x8b roto" * 9})
    result = baremo("ingest", "logs")
    assert (result.code, counts(project)) == (2, {"uno": 1})
    assert "b.gz is a damaged gzip file" in result.out


@pytest.mark.parametrize(("again", "questions"), [(MANY, 50), (MANY[::-1], 0)])
def test_a_url_that_is_busy_and_then_drops_is_asked_again(make_project, baremo, again, questions):
    def reply(status, body, length):
        return f"HTTP/1.1 {status} x\r\nContent-Length: {length}\r\n\r\n".encode() + body

    size = len(asked(*MANY))
    replies = [
        reply(503, b"", 0),
        reply(200, asked(*MANY)[:99], size),
        reply(200, asked(*again), size),
    ]

    def answer(server):
        for each in replies:
            with server.accept()[0] as client:
                client.recv(65536)
                client.sendall(each)

    project = make_project()
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, args=(server,), daemon=True).start()
        result = baremo("ingest", f"http://127.0.0.1:{server.getsockname()[1]}/log")
    assert (result.code, sum(counts(project).values())) == (0 if questions else 2, questions)


def test_a_flow_may_retry_a_busy_url_unless_a_pipe_was_read(make_project, serve, monkeypatch):
    project, url = make_project("retries = 0"), serve(lambda request: Reply("", 503)).url
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(asked("uno"))))
    for paths, transient in (([url], True), (["-", url], False)):
        with pytest.raises(LogError) as refusal:
            ingest(project, paths=paths)
        assert MaskedError(refusal.value).is_transient is transient


def test_standard_input(make_project, baremo, monkeypatch):
    project = make_project()
    for _ in range(2):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(asked("uno")))))
        assert baremo("ingest", "-").code == 0
    assert counts(project) == {"uno": 1}


def test_a_url_is_read_with_its_token_and_may_serve_a_moving_window(
    make_project, baremo, serve, monkeypatch
):
    pages = iter([MANY[10:45], MANY[:40]])

    def handle(request):
        allowed = request.headers["Authorization"] == "Bearer token-de-prueba"
        return asked(*next(pages)) if allowed else Reply("no", 401)

    url = f"{serve(handle).url}/ruta-privada?clave=otra-clave"
    project = make_project('[ingest]\ntoken = "${LOG_TOKEN}"')
    monkeypatch.setenv("LOG_TOKEN", "equivocado")
    refusal = baremo("ingest", url)
    assert (refusal.code, "HTTP 401" in refusal.err) == (2, True)

    monkeypatch.setenv("LOG_TOKEN", "token-de-prueba")
    shown = baremo("ingest", url).out + baremo("ingest", url).out + refusal.err
    assert counts(project) == dict.fromkeys(MANY[:45], 1)
    written = shown + everything_written(project)
    assert not [raw for raw in ("token-de-prueba", "ruta-privada", "otra-clave") if raw in written]


def test_forgetting_a_user_or_a_log_is_exact_and_lasts(make_project, baremo):
    lines = [chat("¿Abren hoy?", "Sí, Ana.", user="ana"), chat("¿Abren hoy?", "Sí.", user="luis")]
    project = make_project(files={"a.jsonl": jsonl(*lines), "b.jsonl": asked("otra")})
    ingest(project, paths=["a.jsonl", "b.jsonl"])

    assert baremo("forget", "--user", "ana").code == 0
    (project.root / "b.jsonl").rename("c.jsonl")
    logs = Workspace(project).logs
    assert logs.keys_of("b.jsonl") == logs.keys_of("c.jsonl") != set()
    assert baremo("forget", "--log", "b.jsonl").code == 0
    (project.root / "a.jsonl").write_bytes(jsonl(*lines, chat("¿Y mañana?", user="ana")))

    assert ingest(project, paths=["a.jsonl", "c.jsonl"]).erased == 1
    assert [(r["text"], r["count"], r["answer"]) for r in stored(project)] == [
        ("¿Abren hoy?", 1, None)
    ]
