"""New cases have ids and files that say what they ask, and older ids keep working."""

import re

import polars as pl
import pytest

from baremo.app.workspace import Workspace
from baremo.cases.identity import derived_id
from baremo.cases.load import load_set
from baremo.domain.candidates import Candidate
from baremo.domain.case_ids import short_id
from baremo.domain.cases import Case
from support.logs import chat, ingest, jsonl
from support.shop import cases

QUESTION = "¿Cuánto cuesta el despacho a regiones?"
SHORT_ID = "case-nnvlsgglkq"
READABLE_ID = "case-despacho-regiones-xnnvlsgglkq"


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Hola, [NAME_1] [RUT_1]. Bloqueen mi tarjeta", "bloqueen-tarjeta-x"),
        ("transferencia para rosa torres, 12345678", "transferencia-x"),
        ("Necesito hablar con Pedro Calle", "hablar-x"),
        ("How do I descale the kettle? ../CON:", "descale-kettle-x"),
        ("退货怎么办", ""),
    ],
)
def test_an_id_holds_only_ordinary_words(question, words):
    assert re.fullmatch(f"case-{words}[a-z]{{10}}", derived_id(question))


def test_questions_with_the_same_words_have_different_ids():
    assert derived_id("¿Precio del plan 1?") != derived_id("¿Precio del plan 2?")


@pytest.mark.parametrize("own", ["bug-doble-devolucion", "case-cambio-contrasena"])
def test_a_persons_own_id_is_not_taken_for_words_and_a_hash(own):
    assert short_id(own) == own


@pytest.fixture
def workspace(make_project):
    project = make_project(files={"log.jsonl": jsonl(chat(QUESTION, "Mil pesos."))})
    ingest(project, paths=["log.jsonl"])
    return Workspace(project)


def test_a_sampled_case_is_readable_and_its_words_are_erased_with_it(workspace):
    workspace.traffic.sample()
    decided = workspace.cases.accept([SHORT_ID, READABLE_ID])
    assert (decided.accepted, decided.files) == ((READABLE_ID,), (f"cases/{READABLE_ID}.yaml",))
    assert workspace.erasure.forget(cases=[READABLE_ID]).files == decided.files
    tables = workspace.store.folder.rglob("*.parquet")
    assert not any("despacho" in str(pl.read_parquet(file).rows()) for file in tables)
    assert workspace.store.erasures.tombstones().case_ids == {SHORT_ID}


def test_an_earlier_candidate_keeps_its_id_and_gets_a_readable_file(workspace):
    candidates = workspace.store.candidates
    candidates.add([Candidate(Case(SHORT_ID, QUESTION))])
    assert candidates.add([Candidate(Case(READABLE_ID, QUESTION))]) == []
    decided = workspace.cases.accept([SHORT_ID])
    assert (decided.accepted, decided.files) == ((SHORT_ID,), (f"cases/{READABLE_ID}.yaml",))
    assert workspace.erasure.forget(cases=[SHORT_ID]).files == decided.files
    assert load_set(workspace.project) == []


def test_a_run_takes_the_short_id_that_prefect_shows(shop, make_project, baremo):
    make_project(shop.config("repeats = 1"), cases(2, q1={"id": READABLE_ID}))
    ran = baremo("run", "--case", SHORT_ID, "--json").json["cases"]
    assert [case["id"] for case in ran] == [READABLE_ID]


def test_a_bug_is_readable_and_stays_out_once_erased(make_project, baremo):
    make_project(files={"bug.txt": f"Pregunta: {QUESTION}\nEsperado: Mil pesos."})
    (bug,) = baremo("bug", "bug.txt", "--json").json["bugs"]
    assert re.fullmatch("cases/bug-despacho-regiones-x[a-z]{10}.yaml", bug["file"])
    baremo("forget", "--case", bug["id"])
    assert baremo("bug", "bug.txt", "--json").json["bugs"][0]["change"] == "removed"
