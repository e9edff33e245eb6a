import shutil
import subprocess
import sys

import duckdb
import pytest

from baremo.app.runs.plan import RunOptions
from baremo.app.workspace import Workspace
from baremo.domain.errors import InputError, StoreError
from baremo.domain.run_json import parse_run, run_document, to_json
from baremo.store import views
from baremo.store.database import Database
from baremo.store.store import Store
from baremo.store.tables.runs import ANSWERS
from support.loopback import Reply
from support.shop import RUBRIC, cases

WRITER = """
import sys
from pathlib import Path
from baremo.store.database import Database
from baremo.store.tables.runs import ANSWERS

store, writer = Database(Path(sys.argv[1])), sys.argv[2]
for number in range(5):
    store.commit("test", {ANSWERS: [{"run_id": writer, "repeat": number}]})
    unclaimed = lambda: all(commit.key != str(number) for commit in store.commits("once"))
    rows = {ANSWERS: [{"run_id": "once", "repeat": number}]}
    store.commit("once", rows, key=str(number), recheck=unclaimed)
"""


@pytest.fixture
def varied_run(shop, make_project):
    talk = [{"role": "user", "content": "hola"}, {"role": "assistant", "content": "¿Sí?"}]
    extra = {
        "q1": {"input": [*talk, {"role": "user", "content": "q1"}], "vars": {"plan": [1, "a"]}},
        "q2": {"critical": True, "checks": [{"contains": "x"}], "tags": ["a"], "source": "bug"},
    }
    shop.answers |= {"q1": "nota=1", "q3": Reply(status=500), "q4": "sin nota"}
    scoring = RUBRIC + "[metrics]\ng_eval = true"
    config = shop.config(scoring=scoring).replace('{input}" }', '{input}", all = "{messages}" }')
    return Workspace(make_project(config, cases(4, **extra))).runs.run(RunOptions()).run


def test_a_run_comes_back_whole_from_the_store_and_from_its_json(varied_run, tmp_path):
    store = Store(tmp_path / "other")
    assert store.runs.save(varied_run) and not store.runs.save(varied_run)
    assert store.runs.load("last") == store.runs.load(varied_run.run_id[:15]) == varied_run
    assert parse_run(to_json(run_document(varied_run))) == varied_run


@pytest.mark.parametrize(
    "change",
    [{"run_id": "../x"}, {"format": 2}, {"verdict": None}, {"cases": 3}, {"started_at": "ayer"}],
)
def test_an_altered_run_file_is_refused(varied_run, change):
    with pytest.raises(InputError):
        parse_run(to_json(run_document(varied_run) | change))


@pytest.mark.views_file
def test_twelve_writers_beside_an_open_client_lose_and_double_nothing(tmp_path):
    store = Database(tmp_path)
    store.prepare()
    count = "SELECT count(*), count(DISTINCT (run_id, repeat)) FROM answers"
    with duckdb.connect(store.views_file) as client:
        command = [sys.executable, "-c", WRITER, tmp_path]
        writers = [subprocess.Popen([*command, f"w{number}"]) for number in range(12)]
        for writer in writers:
            assert writer.wait() == 0
            rows, distinct = client.execute(count).fetchall()[0]
            assert rows == distinct
        assert client.execute(count).fetchall() == [(65, 65)]
    assert [commit.number for commit in store.commits()] == list(range(1, 66))


@pytest.mark.parametrize("name", ["copia", "año [2] de O'Higgins", "run_id=7"])
@pytest.mark.views_file
def test_a_copied_store_shows_its_own_rows(tmp_path, name):
    Database(tmp_path / "first").commit("test", {ANSWERS: [{"run_id": "a"}]})
    copy = Database(shutil.copytree(tmp_path / "first", tmp_path / name))
    copy.commit("test", {ANSWERS: [{"run_id": "b"}]})
    shutil.rmtree(tmp_path / "first")
    with duckdb.connect(copy.views_file) as client:
        assert client.execute("SELECT run_id FROM answers ORDER BY 1").fetchall() == [
            ("a",),
            ("b",),
        ]


def test_every_view_can_be_made_alone_on_an_empty_store(tmp_path):
    store = Database(tmp_path)
    for name in views.all_names():
        assert store.query(f"SELECT * FROM {name}").is_empty()


@pytest.mark.views_file
def test_a_lost_views_file_is_rebuilt(tmp_path):
    Store(tmp_path).prepare()
    (tmp_path / "baremo.duckdb").unlink()
    Store(tmp_path).prepare()
    assert (tmp_path / "baremo.duckdb").exists()


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "format").write_text("2\n")
    with pytest.raises(StoreError, match="Upgrade baremo"):
        Store(tmp_path)


def test_a_damaged_file_is_an_error_with_a_remedy(tmp_path):
    store = Database(tmp_path)
    commit = store.commit("test", {ANSWERS: [{"run_id": "a"}]})
    (store.path(commit) / ANSWERS.file_name).write_bytes(b"not Parquet at all")
    for read in (lambda: store.query("FROM answers"), lambda: store.read(commit, ANSWERS)):
        with pytest.raises(StoreError, match="backup"):
            read()


def test_keyed_hashes_differ_between_stores_and_hold_within_one(tmp_path):
    hashes = [Store(tmp_path / name).keyed_hash("12.345.678-5") for name in "aab"]
    assert hashes[0] == hashes[1] != hashes[2]
