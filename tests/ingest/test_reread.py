"""released/ is a project as the first release left it, with its name model. Never write it again.

It ingested logs/ (chat.jsonl in two steps), sampled, and accepted one case. Then it erased the
user `se-fue`, borrado.jsonl, what was asked in 2019, and the cases on `divorcio` and `cesantia`.
"""

import gzip
import random
import shutil
from pathlib import Path

import pytest

from baremo.app.logs import reread as pipeline
from baremo.app.workspace import Workspace
from baremo.cases.load import load_set
from support.logs import asked, chat, completion, counts, jsonl, stored, user
from support.on_disk import files_with

RELEASED = Path(__file__).parent / "released"
FORGOTTEN = ("quiebra", "embargo", "cheques", "divorcio", "cesantia")
MENDED = {
    "cuanto cobran de mantencion": 3,
    "cartola de marzo": 3,
    "cartola de abril": 1,
    "vale vista": 1,
    "Anula mi pedido": 1,
    "abren los sábados": 1,
    "Me llamo [NAME_1], rut [RUT_1], y necesito la cartola de abril": 1,
}
PLANS = ("Valentina", "Javiera", "Catalina")
FIGURES = (
    "SELECT * EXCLUDE (question_id, text, history_json, answer, comment) "
    "FROM raw.question_counts ORDER BY ALL"
)


@pytest.fixture
def released(make_project):
    project = make_project()
    shutil.copytree(RELEASED / "store", project.store_folder)
    for folder in ("logs", "cases"):
        shutil.copytree(RELEASED / folder, project.root / folder)
    return project


def allow_plans(project):
    config = project.root / "baremo.toml"
    config.write_text(f"{config.read_text()}allow = {list(PLANS)}\n")


def test_spoiled_questions_are_mended_with_nothing_counted_twice_or_brought_back(released, baremo):
    assert counts(released)["[NAME_1]"] == 4
    figures = stored(released, FIGURES)
    result = baremo("ingest", "--reread", "logs", "--json").json
    assert counts(released) == MENDED and stored(released, FIGURES) == figures
    assert files_with(released.store_folder, *FORGOTTEN, "Soto", "12.345.678") == []
    assert [case["question"] for case in result["outdated"]] == ["cuanto cobran de mantencion"]
    assert load_set(released)[0].question == "cuanto cobran de [NAME_1]"
    waiting = baremo("cases", "list", "--candidates", "--json").json
    assert {one["input"] for one in waiting} < MENDED.keys()
    sampled = baremo("sample", "--json").json["candidates"]
    assert "cuanto cobran de mantencion" in [one["input"] for one in sampled]

    assert "No stored question changed" in baremo("ingest", "--reread", "logs").out
    assert baremo("ingest", "logs", "--json").json["questions"] == 0
    assert counts(released) == MENDED


def test_erasure_still_reaches_a_question_whose_words_changed(released, baremo):
    baremo("ingest", "--reread", "logs")
    assert baremo("forget", "--case", load_set(released)[0].id, "--json").json["asked"] == 3
    baremo("forget", "--user", "u3")
    assert files_with(released.store_folder, "mantencion", "Me llamo") == []


def test_a_log_from_which_a_forgotten_user_was_deleted_and_that_has_grown(released, baremo):
    log = released.root / "logs/chat.jsonl"
    kept = [line for line in log.read_bytes().splitlines(keepends=True) if b"se-fue" not in line]
    log.write_bytes(b"".join(kept) + asked("¿Tienen app?"))
    assert "adds the records never read" in baremo("ingest", "--reread", "logs").out
    assert counts(released) == MENDED
    baremo("ingest", "logs")
    assert counts(released) == MENDED | {"¿Tienen app?": 1}


def test_what_a_cut_log_lacks_stays_as_it_was(released, baremo):
    log = released.root / "logs/chat.jsonl"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[5:]))
    said = baremo("ingest", "--reread", "logs/chat.jsonl").out
    assert "3 stored questions stay as they were. It lacks 5 records" in said
    now = counts(released)
    assert (now["cuanto cobran de [NAME_1]"], now["cuanto cobran de mantencion"]) == (2, 1)


def test_a_log_that_was_never_ingested_is_refused(released, baremo):
    (released.root / "new.jsonl").write_bytes(asked("¿Tienen app?"))
    before = counts(released)
    result = baremo("ingest", "--reread", "logs", "new.jsonl")
    assert (result.code, "Leave out --reread" in result.err) == (2, True)
    assert counts(released) == before


def test_an_erasure_meanwhile_is_not_undone(released, baremo, monkeypatch):
    def erase(*_):
        Workspace(released).erasure.forget(users=["u3"])

    monkeypatch.setattr(pipeline, "check_identifiers", erase)
    assert "Run it again" in baremo("ingest", "--reread", "logs").err
    assert files_with(released.store_folder, "Me llamo") == []


@pytest.mark.parametrize("lines_deleted", [0, 1])
def test_an_erased_question_is_never_taken_for_one_that_looks_like_it(
    make_project, baremo, lines_deleted
):
    lines = ["plan Valentina", "plan de mi divorcio con Javiera", "¿Abren hoy?"]
    project = make_project(files={"log.jsonl": asked(*lines)})
    baremo("ingest", "log.jsonl")
    sampled = baremo("sample", "--json").json["candidates"]
    baremo("forget", "--case", next(one["id"] for one in sampled if "divorcio" in one["input"]))
    allow_plans(project)
    (project.root / "log.jsonl").write_bytes(asked(*lines[lines_deleted:]))
    assert baremo("ingest", "--reread", "log.jsonl", "--json").json["logs"][0]["unmatched"] >= 1
    assert files_with(project.store_folder, "divorcio") == []


def test_it_gives_what_a_first_ingest_would(make_project, baremo, monkeypatch, tmp_path):
    chance = random.Random(0)

    def line(number):
        plan, thing = chance.choice(PLANS), chance.choice(["precio", "cupo", "fin", "alta"])
        envelope = {"timestamp": 1_770_000_000 + chance.randrange(200_000)} if number % 3 else {}
        envelope |= {"user_id": f"u{chance.randrange(4)}"} if number % 4 else {}
        return chat(f"{thing} del plan {plan}", f"El plan {plan} vale {number}.", **envelope)

    lines = [line(number) for number in range(90)]
    request = {"custom_id": "r1", "url": "/v1/chat/completions"}
    files = {
        "logs/a.jsonl.gz": gzip.compress(jsonl(*lines[:40])),
        "logs/b.jsonl": jsonl(*lines[40:70]),
        "logs/in.jsonl": jsonl(request | {"body": {"messages": [user("¿Y el Javiera?")]}}),
        "logs/out.jsonl": jsonl(
            {"custom_id": "r1", "response": {"body": completion("Javiera no")}}
        ),
    }
    project = make_project(files=files)

    def ingest_in_two_steps():
        for end in (70, 90):
            (project.root / "logs/b.jsonl").write_bytes(jsonl(*lines[40:end]))
            baremo("ingest", "logs")

    def rows():
        query = "SELECT question_id, text, count, answer FROM raw.question_counts ORDER BY ALL"
        return baremo("sql", query, "--json").json

    ingest_in_two_steps()
    allow_plans(project)
    baremo("ingest", "--reread", "logs")
    mended = rows()
    monkeypatch.setenv("BAREMO_HOME", str(tmp_path / "fresh"))
    ingest_in_two_steps()
    assert mended == rows() and "Javiera no" in [row["answer"] for row in mended]
