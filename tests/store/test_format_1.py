"""format_1/ holds a store and a run's JSON as format 1 wrote them. Never write them again."""

import json
import shutil
from pathlib import Path

import duckdb
import pytest

from baremo.domain.answers import Transcript
from baremo.domain.run_json import parse_run, to_json
from baremo.store.store import Store

FIXTURE = Path(__file__).parent / "format_1"
VIEWS = json.loads((FIXTURE / "views.json").read_bytes())


@pytest.fixture
def store(make_project):
    return Store(shutil.copytree(FIXTURE / "store", make_project().store_folder))


@pytest.mark.views_file
def test_every_view_shows_every_row_to_any_client(store):
    store.prepare()
    with duckdb.connect(store.folder / "baremo.duckdb") as client:
        for view, rows in VIEWS.items():
            columns = ", ".join(f'"{column}"' for column in rows[0])
            found = client.execute(f"SELECT {columns} FROM {view} ORDER BY ALL").fetchall()
            assert json.loads(to_json(found)) == [list(row.values()) for row in rows], view


def test_its_last_run_its_json_and_its_journal_are_read_whole(store):
    run = store.runs.load("last")
    assert run == parse_run((FIXTURE / "run.json").read_bytes())
    journal = store.journals.claim_unfinished()
    assert [scored.answer for scored in journal.read()[1]] == [s.answer for s in run.answers]
    journal.close()


def test_its_answers_have_their_turns(store, baremo):
    run = store.runs.load("last")
    query = f"SELECT case_id, repeat, turn, role, text FROM turns WHERE run_id = '{run.run_id}'"
    rows = [list(row.values()) for row in baremo("sql", query, "--json").json]
    cases = {case.id: case for case in run.cases}
    expected = [
        [scored.case_id, scored.repeat, number, turn.role, turn.text]
        for scored in run.answers
        for number, turn in enumerate(Transcript.of(cases[scored.case_id], scored.answer).turns, 1)
    ]
    assert sorted(rows) == sorted(expected)
    assert len(rows) == 19  # ten questions, of which one got no answer


@pytest.mark.views_file
def test_the_commands_work_on_it(store, baremo):
    assert baremo("compare", "--json").json["changed"] == ["prompt"]
    assert len(baremo("trends", "--json").json["points"]) == 2
    assert baremo("report").code == 0
    assert baremo("forget", "--user", "u0", "--json").json["asked"] == 1
