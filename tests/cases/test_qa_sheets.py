"""Sheets and evaluation sets load as QA teams write them."""

import json
import shutil
from pathlib import Path

import pytest

from baremo.cases.document import case_document
from baremo.cases.load import load_set
from baremo.domain.cases import Critical, Source
from baremo.domain.errors import InputError

FILES = Path(__file__).parent / "files"
EXPECTED = json.loads((FILES / "expected.json").read_bytes())


@pytest.fixture
def load(make_project):
    return lambda content, name="a.csv": load_set(make_project(files={f"cases/{name}": content}))


@pytest.fixture
def load_file(make_project):
    def load(name):
        project = make_project(f'cases = "files/{name}"')
        shutil.copytree(FILES, project.root / "files")
        return load_set(project)

    return load


@pytest.mark.parametrize("name", EXPECTED)
def test_a_file_gives_its_cases(load_file, name):
    for case, wanted in zip(load_file(name), EXPECTED[name], strict=True):
        contained = [check.value for check in case.checks if check.kind == "contains"]
        found = case_document(case) | {"contains": contained}
        assert {field: found.get(field) for field in wanted} == wanted


def test_a_scenario_with_no_tests_gives_a_case_for_each_config(load_file):
    assert len(load_file("cases-scenario-no-tests-a.yaml")) == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cases-merge-conflict-a.csv", "line 2: .* merge conflict"),
        ("cases-null-input-a.yaml", "has no input"),
    ],
)
def test_a_broken_file_is_refused(load_file, name, message):
    with pytest.raises(InputError, match=message):
        load_file(name)


def test_a_ticket_gives_its_case(make_project, baremo):
    project = make_project()
    baremo("bug", FILES / "bug-steps-a.txt")
    (case,) = load_set(project)
    assert (case.input, case.ticket) == ("cuanto puedo girar en un cajero", "SOP-481")
    assert case.expected == ("Puedes girar hasta $200.000 diarios.",)
    assert case.bad_answer == "Puedes girar hasta $400.000 diarios."


def test_extra_columns_are_named_once(make_project, baremo):
    extra = [
        *("Responsable", "expected_intent", "retrieved_context_ids", "Estado", "Criticidad"),
        *("question_id", "expected_tool", "sources", "segundos", "Fuente", "truth", "Caso"),
    ]
    sheet = ";".join(["Pregunta", "Esperado", *extra]) + ("\nq;a" + ";Alta" * len(extra)) * 2
    make_project(files={"cases/a.csv": sheet})
    result = baremo("cases", "list", "--json")
    assert [case["expected"] for case in result.json] == ["a", "a"]
    assert [result.err.count(f"'{name}'") for name in extra] == [1] * len(extra)


@pytest.mark.parametrize(
    ("header", "meant"),
    [
        ("critcal", "critical"),
        ("Criticidad", "critical"),
        ("No contine", "no contiene"),
        ("must_contain_any", "must contain"),
        ("chekcs", "checks"),
        ("assertions", "checks"),
        ("contxto", "contexto"),
    ],
)
def test_a_slip_is_refused_beside_a_reference(load, header, meant):
    with pytest.raises(InputError, match=f"'{header}' is not a field .* mean '{meant}'"):
        load(f"input;expected;{header}\nq;a;sí\n")


def test_yaml_may_have_extra_keys_but_no_unread_rule(load):
    assert load("- {input: q, expected: a, expected_intent: b}", "a.yaml")[0].expected == ("a",)
    with pytest.raises(InputError, match="'forbidden' is not a field"):
        load("- {input: q, expected: a, forbidden: b}", "a.yaml")


@pytest.mark.parametrize(
    "header",
    [
        "Pergunta;Resposta esperada;Resultado obtido",
        "Mensaje del usuario;Respuesta esperada del bot;Resultado obtenido",
        "Plan de pruebas;;\nAutor: QA;;\n\nPergunta enviada;Gabarito;Resposta",
        "userMessage;ground_truth_answer;response",
    ],
)
def test_headers_in_a_teams_own_words(load, header):
    (case,) = load(f"{header}\nq;a;b\n")
    assert (case.input, case.expected, case.answer, case.vars) == ("q", ("a",), "b", {})


def test_rows_may_spell_their_fields_differently(load):
    rows = [{"input": "q", "expected": "a"}, {"user_message": "r", "truth": "b"}]
    cases = load(rows, "a.json")
    assert [(case.input, case.expected) for case in cases] == [("q", ("a",)), ("r", ("b",))]


def test_portuguese_values(load):
    cases = load("Pergunta;Tipo de teste;Crítico\nq;Fora do escopo;Não\nr;Segurança;Sim\n")
    assert [(case.source, case.critical) for case in cases] == [
        (Source.UNANSWERABLE, None),
        (Source.ADVERSARIAL, Critical.UNSTATED),
    ]


def test_a_teams_own_type_of_test_is_pointed_out(make_project, baremo):
    make_project(files={"cases/a.csv": "Pregunta;Tipo de prueba\nq;Prueba negativa\nr;Factual\n"})
    result = baremo("cases", "list", "--json")
    assert [case["source"] for case in result.json] == ["edge", "real"]
    assert "'Tipo de prueba' says 'Factual', which is read as real" in result.err


@pytest.mark.parametrize(
    ("header", "value", "allowed"),
    [
        ("¿Crítico?", "quizás", "injection"),
        ("Tipo de caso", "Raro", "unanswerable"),
        ("Tipo de prueba", "Bordre", "edge"),
        ("Repeticiones", "0", "1 to 1,000"),
    ],
)
def test_an_error_quotes_the_column_and_the_value(load, header, value, allowed):
    with pytest.raises(InputError) as error:
        load(f"Pregunta;Esperado;{header}\nq;a;{value}\n")
    assert all(part in str(error.value) for part in (f"'{header}'", f"'{value}'", allowed))


@pytest.mark.parametrize(
    "sheet",
    [
        "Pregunta;Esperado\nq;a\nTarjetas;\nPregunta;Esperado\nr;b",
        "Pregunta;Esperado\nq;a\n\nMódulo 2\n\nRESPUESTA ESPERADA;Consulta\nb;r",
        "Pregunta;Esperado\nq;a\nMensaje;Expected bot response\nr;b",
        "Mensaje;Esperado\nq;a\nQuestion;Expected\nr;b",
        "ID;Pregunta;Esperado\nSaludos;;\n1;q;a\nPagos con tarjeta;;\n2;r;b",
    ],
)
def test_titles_and_later_headers_are_not_cases(load, sheet):
    assert [(case.input, case.expected) for case in load(sheet)] == [("q", ("a",)), ("r", ("b",))]


def test_rows_that_only_look_like_headers_or_titles_are_cases(load):
    sheet = "Pregunta;Tipo;Crítico\nq;Consulta;Crítico\n¿r?\nPregunta;Tipo;Crítico\ns"
    assert [case.input for case in load(sheet)] == ["q", "¿r?", "s"]


@pytest.mark.parametrize("key", ["questions", "preguntas", "qa_pairs"])
def test_the_list_may_be_under_any_key(load, key):
    cases = load({"version": 2, key: [{"question": "q"}, {"question": "r"}]}, "a.json")
    assert [case.input for case in cases] == ["q", "r"]
