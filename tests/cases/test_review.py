import io

import openpyxl
import pytest

from baremo.cases.load import load_set
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case, Critical, Message
from baremo.store.store import Store

TURNS = (Message("user", "hola"), Message("assistant", "dime"), Message("user", "=precio?"))
PROPOSED = [
    Candidate(Case("a", "¿Abren?"), proposed="A las 9", traffic=40, share=0.4, question_id="q1"),
    Candidate(Case("b", TURNS, critical=Critical.INJECTION, vars={"plan": "oro"}), proposed="Mal"),
    Candidate(Case("c", "[red]¿Hay té?")),
]


@pytest.fixture
def project(make_project):
    project = make_project()
    Store(project.store_folder).candidates.add(PROPOSED)
    return project


def statuses(baremo):
    rows = baremo("sql", "SELECT status FROM cases ORDER BY case_id", "--json").json
    return [row["status"] for row in rows]


def references(project):
    return {case.id: case.expected for case in load_set(project)}


def test_a_logged_answer_is_no_reference_until_it_is_accepted(project, baremo):
    first = baremo("cases", "list", "--candidates", "--json").json[0]
    assert (first["proposed"], first["traffic"], "expected" in first) == ("A las 9", 40, False)
    assert "[red]¿Hay té?" in baremo("cases", "list", "--candidates").out
    assert baremo("cases", "list", "--json").json == []
    baremo("cases", "accept", "a")
    baremo("cases", "accept", "b", "--no-reference")
    baremo("cases", "reject", "--all")
    assert references(project) == {"a": ("A las 9",), "b": ()}
    assert Store(project.store_folder).candidates.add(PROPOSED) == []
    assert statuses(baremo) == ["accepted", "accepted", "rejected"]


def test_a_mistaken_command_changes_nothing(project, baremo):
    baremo("cases", "accept", "a")
    for arguments in (["accept", "b", "nope"], ["reject", "b", "a"], ["accept"]):
        assert baremo("cases", *arguments).code == 2
    assert statuses(baremo) == ["accepted", "candidate", "candidate"]


def test_accepting_again_keeps_a_persons_edits(project, baremo):
    baremo("cases", "accept", "a")
    file = project.root / "cases/a.yaml"
    file.write_text(file.read_text("utf-8").replace("A las 9", "A las 10"), "utf-8")
    assert "Nothing changed" in baremo("cases", "accept", "a").out
    assert references(project) == {"a": ("A las 10",)}


def test_a_file_with_the_same_name_is_never_overwritten(project, baremo):
    (project.root / "cases").mkdir()
    (project.root / "cases/a.yaml").write_text("- {id: mine, input: q}")
    baremo("cases", "accept", "a")
    assert set(references(project)) == {"a", "mine"}


def test_review_in_a_workbook(project, baremo):
    baremo("cases", "export", "review.xlsx", "--candidates")
    assert "has no decision" in baremo("cases", "review", "review.xlsx").err
    book = openpyxl.load_workbook("review.xlsx")
    sheet = book.active
    sheet["A2"], sheet["A3"], sheet["E3"] = "Rechazar", "SÍ", "Escribe a ana@correo.cl"
    sheet.delete_cols(8)
    book.save("review.xlsx")
    assert baremo("cases", "review", "review.xlsx", "--json").json["waiting"] == 1
    assert load_set(project) == [
        Case(
            "b", TURNS, ("Escribe a [EMAIL_1]",), critical=Critical.INJECTION, vars={"plan": "oro"}
        )
    ]
    assert statuses(baremo) == ["rejected", "accepted", "candidate"]


def test_an_edit_that_comes_after_accepting_is_not_lost_in_silence(project, baremo):
    baremo("cases", "accept", "a")
    (project.root / "review.csv").write_text("decision,id,critical\naccept,a,true\n")
    assert "a is already in the set" in baremo("cases", "review", "review.csv").err


def test_review_in_the_terminal(project, baremo, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("?\na\ne\nMil pesos\nr\n"))
    assert "proposed as reference: A las 9" in baremo("cases", "review").out
    assert references(project) == {"a": ("A las 9",), "b": ("Mil pesos",)}
    assert statuses(baremo) == ["accepted", "accepted", "rejected"]


def test_an_export_cannot_join_the_set(project, baremo):
    assert baremo("cases", "export", "cases/review.csv", "--candidates").code == 2
    assert not (project.root / "cases").exists()
