"""Each question has a word of its own, which the bot and the judge repeat."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from baremo.app import erasure
from baremo.app.workspace import Workspace
from baremo.config.project import load_project
from baremo.domain.answers import Answer, ScoredAnswer
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case
from baremo.store import scrub
from baremo.store.database import Database
from baremo.store.journal import Header
from baremo.store.store import Store
from support.loopback import completion
from support.on_disk import files_with

QUESTIONS = {
    "trampolin": "¿venden repuestos para el trampolin de jardín?",
    "acordeon": "quiero devolver un acordeon que llegó roto",
    "telescopio": "cuánto demora el despacho de un telescopio",
}
VIEWS = ("questions", "cases", "answers", "scores", "labels")


def line(word, user, days_ago):
    asked = datetime.now(UTC) - timedelta(days_ago)
    request = {"user": user, "messages": [{"role": "user", "content": QUESTIONS[word]}]}
    record = {"timestamp": asked.isoformat(), "request": request, "response": completion(word)}
    return json.dumps(record) + "\n"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    return tmp_path_factory.mktemp("forget") / "project"


@pytest.fixture
def project(make_project, serve, baremo, prepared):
    """Ingested, sampled into the set, run, and labelled: once, and then copied."""

    def judge(request):
        words = [word for word in QUESTIONS if word in request.body.decode()]
        return completion({"reasoning": f"Habla de {words}.", "score": 2})

    project = make_project(
        f"""
        repeats = 2
        [target]
        kind = "http"
        url = "{serve(lambda request: {"answer": request.json["q"]}).url}"
        body = {{ q = "{{input}}" }}
        answer = "answer"
        [judge]
        provider = "compatible"
        model = "mock-1"
        base_url = "{serve(judge).url}"
        require_calibration = false
        [rubric]
        2 = {{ means = "bien", example = "a" }}
        1 = {{ means = "regular", example = "b" }}
        0 = {{ means = "mal", example = "c" }}
        [privacy]
        names = "rules"
        retention_days = 30
        """,
        {
            "logs/a.jsonl": line("trampolin", "cliente-uno", 1)
            + line("trampolin", "cliente-uno", 2),
            "logs/b.jsonl": line("acordeon", "cliente-dos", 1) + line("telescopio", "tres", 90),
            "cases/own.yaml": "- {id: horario, input: a qué hora abren, expected: a las nueve}",
            "logs/labels.jsonl": "".join(
                json.dumps({"input": question, "answer": word, "label": 2}) + "\n"
                for word, question in QUESTIONS.items()
            ),
        },
    )
    if prepared.exists():
        shutil.copytree(prepared, project.root, dirs_exist_ok=True)
        return project
    assert baremo("ingest", "logs/a.jsonl", "logs/b.jsonl").code == 0
    assert baremo("sample", "-n", 3, "--accept").code == 0
    assert baremo("run").code == 0
    baremo("calibrate", "logs/labels.jsonl")
    shutil.copytree(project.root, prepared, ignore=shutil.ignore_patterns("baremo.toml"))
    return project


@pytest.fixture(autouse=True)
def _without_great_expectations(monkeypatch):
    """It takes seconds to import, and has no part in erasure."""
    monkeypatch.setattr("baremo.app.logs.ingest.check_log", lambda log, figures: [])


def left(project):
    return {word for _, word in files_with(project.root, *QUESTIONS, but=["logs/"])}


def sizes(project):
    store = Store(project.store_folder)
    return {view: store.query(f"SELECT count(*) FROM {view}").item() for view in VIEWS}


def case_about(project, word):
    cases = Store(project.store_folder).query("SELECT case_id, input FROM cases")
    return next(case_id for case_id, text in cases.rows() if word in text)


@pytest.mark.parametrize(
    ("by", "word", "asked"),
    [
        (["--log", "logs/a.jsonl"], "trampolin", 2),
        (["--user", "cliente-dos"], "acordeon", 1),
        (["--case"], "acordeon", 1),
        (["--older-than", "60d"], "telescopio", 1),
    ],
)
def test_all_that_came_from_it_leaves_the_disk_and_stays_away(project, baremo, by, word, asked):
    by = [*by, case_about(project, word)] if by == ["--case"] else by
    before, verdicts = sizes(project), baremo("sql", "SELECT * FROM runs", "--json").json

    planned = baremo("forget", *by, "--dry-run", "--json").json
    assert (sizes(project), left(project)) == (before, set(QUESTIONS))
    erased = baremo("forget", *by, "--json").json

    assert erased == planned | {"dry_run": False}
    assert left(project) == set(QUESTIONS) - {word}
    counts = {view: before[view] - size for view, size in sizes(project).items()}
    assert counts == {"questions": 1, "cases": 1, "answers": 2, "scores": 2, "labels": 1}
    assert ({view: erased[view] for view in VIEWS}, erased["asked"]) == (counts, asked)
    assert baremo("sql", "SELECT * FROM runs", "--json").json == verdicts
    assert not files_with(project.root, "cliente-", but=["logs/"])

    for name in "ab":
        log = project.root / "logs" / f"{name}.jsonl"
        log.with_name(f"copy-{name}.jsonl").write_bytes(log.read_bytes())
    assert baremo("ingest", "logs/a.jsonl", "logs/b.jsonl", "logs/copy-*").code == 0
    assert (baremo("run").code, baremo("compare").code, baremo("trends").code) == (0, 0, 0)
    assert word not in left(project)


def test_an_erased_users_later_lines_are_not_read(project, baremo):
    baremo("forget", "--user", " cliente-dos ")
    (project.root / "logs/c.jsonl").write_text(line("acordeon", "cliente-dos", 0))
    baremo("ingest", "logs/c.jsonl")
    assert "acordeon" not in left(project)


def test_a_case_in_the_users_own_file_is_named_and_left(project, baremo):
    result = baremo("forget", "--case", "horario")
    assert "horario in cases/own.yaml" in result.out
    assert "git history" in result.out
    assert files_with(project.root, "qué hora abren") == [("cases/own.yaml", "qué hora abren")]


def test_a_variant_goes_with_the_case_that_it_was_made_from(project, baremo):
    origin = case_about(project, "acordeon")
    variant = Candidate(Case("variante", "ACORDEON roto!!"), made_from=(origin,))
    Store(project.store_folder).candidates.add([variant])
    assert baremo("forget", "--user", "cliente-dos", "--json").json["cases"] == 2
    assert "acordeon" not in left(project)


def test_retention_spares_the_set_and_the_labels(project, baremo, monkeypatch):
    Store(project.store_folder).candidates.add([Candidate(Case("espera", "un clavicordio"))])
    files = {path: path.read_bytes() for path in project.root.glob("cases/*")}
    assert baremo("forget", "--retention", "--json").json["asked"] == 1

    monkeypatch.setattr(erasure, "_days_ago", lambda days: datetime.now(UTC))
    erased = Workspace(project).erasure.retain()

    assert (erased.case_ids, erased.answers, erased.labels) == (("espera",), 8, 0)
    assert sizes(project) == {"questions": 0, "cases": 3, "answers": 0, "scores": 0, "labels": 3}
    assert {path: path.read_bytes() for path in project.root.glob("cases/*")} == files
    assert not Workspace(project).erasure.retain().anything
    assert (baremo("trends").code, baremo("run").code, baremo("compare").code) == (0, 0, 0)


@pytest.mark.parametrize("by", [["--user", "cliente-uno"], ["--log", "logs/a.jsonl"]])
def test_a_case_that_retention_spared_is_still_reached(project, baremo, monkeypatch, by):
    monkeypatch.setattr(erasure, "_days_ago", lambda days: datetime.now(UTC))
    Workspace(project).erasure.retain()
    assert baremo("forget", *by, "--json").json["cases"] == 1
    assert left(project) == set(QUESTIONS) - {"trampolin"}


def test_a_live_run_blocks_it_and_an_unfinished_one_is_erased(project, baremo):
    journal = Store(project.store_folder).journals.open("20260101-000000-abcdef")
    answers = [ScoredAnswer(case_about(project, word), 1, Answer(word)) for word in QUESTIONS]
    journal.begin(Header("20260101-000000-abcdef", datetime.now(UTC), "", "", ""), answers)
    refused = baremo("forget", "--user", "cliente-dos")
    assert (refused.code, left(project)) == (2, set(QUESTIONS))

    journal.close()
    assert baremo("forget", "--user", "cliente-dos", "--json").json["unfinished_answers"] == 1
    assert "acordeon" not in left(project)
    assert len(journal.read()[1]) == 2


def test_the_next_command_finishes_what_a_crash_cut_short(project, baremo, monkeypatch):
    replace_synced, done = scrub.replace_synced, []

    def dying(path, content):
        if len(done) == 3:
            path.with_name(".half.tmp").write_bytes(path.read_bytes())
            raise KeyboardInterrupt
        done.append(replace_synced(path, content))

    with monkeypatch.context() as patch:
        patch.setattr(scrub, "replace_synced", dying)
        assert baremo("forget", "--user", "cliente-dos").code == 130
    assert "acordeon" in left(project)

    assert "Finished an erasure" in baremo("trends").err
    assert "acordeon" not in left(project)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--case", "12.345.678-5"],
        ["--log", "no.jsonl"],
        ["--older-than", "ayer"],
        ["--retention"],
    ],
)
def test_a_mistaken_request_erases_nothing(make_project, baremo, arguments):
    make_project()
    result = baremo("forget", *arguments)
    assert result.code == 2
    assert "678" not in result.err
    assert not Database(load_project().store_folder).commits()
