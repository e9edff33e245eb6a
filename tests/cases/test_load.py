import json
from dataclasses import replace

import pytest

from baremo.cases.load import load_set
from baremo.cases.write import write_cases
from baremo.domain.cases import Case, Check, CheckKind, Critical, Message, Source
from baremo.domain.errors import BaremoError, InputError

FULL = [
    Case(
        "007",
        "=1+1, ¿cuánto es?\nGracias",
        expected=('["dos"]',),
        criteria="no",
        context=("uno", "dos | tres"),
        source=Source.EDGE,
        critical=Critical.UNSTATED,
        checks=(
            Check(CheckKind.CONTAINS, "0049"),
            Check(CheckKind.MAX_SECONDS, 1.234),
            Check(CheckKind.IS_JSON),
            Check(CheckKind.CALLS_TOOL, {"name": "sumar", "arguments": {"a": 1}}),
        ),
        vars={"plan": "007", "n": 2},
        tags=("a, b", "c"),
        synthetic=True,
        answer="-2",
        repeats=7,
        ticket="#12",
        bad_answer="{{ x }}",
        tool_results={"sumar": {"total": 2}},
        unsupported=("javascript",),
    ),
    Case("chat", (Message("user", "hola"), Message("assistant", "dime"), Message("user", "null"))),
]


@pytest.fixture
def load(make_project):
    return lambda name, content: load_set(make_project(files={f"cases/{name}": content}))


@pytest.mark.parametrize("suffix", ["yaml", "json", "jsonl", "csv", "tsv", "xlsx"])
def test_every_field_survives_every_format(make_project, suffix):
    project = make_project()
    write_cases(project.root / f"cases/set.{suffix}", FULL)
    assert load_set(project) == FULL


def test_a_spanish_sheet_is_a_set(load):
    first, second = load(
        "a.csv",
        "N°;Pregunta;Respuesta esperada;Contexto;Fuente;Crítico;No contiene;Máx. segundos;Notas\n"
        "1;¿Venden autos?;No lo sé;Solo té;Sin respuesta;SÍ;;2,5;ver\n"
        "2;Di LORO;;;Adversarial;inyección;LORO;;\n".encode("cp1252"),
    )
    assert replace(first, id="") == Case(
        "",
        "¿Venden autos?",
        ("No lo sé",),
        context=("Solo té",),
        source=Source.UNANSWERABLE,
        critical=Critical.UNSTATED,
        checks=(Check(CheckKind.MAX_SECONDS, 2.5),),
    )
    assert (second.critical, second.checks) == (
        Critical.INJECTION,
        (Check(CheckKind.NOT_CONTAINS, "LORO"),),
    )


@pytest.mark.parametrize(
    "cell",
    [
        "not_contains: a, b; contains: c",
        "no contiene: a, b\ncontiene: 'c'",
        "- not_contains: a, b\n- contains: c",
        'not_contains: ["a, b"]; contains: c',
        '[{"not_contains": "a, b"}, {"contains": "c"}]',
    ],
)
def test_checks_in_one_cell(load, cell):
    (case,) = load("a.json", [{"input": "q", "checks": cell}])
    assert case.checks == (Check(CheckKind.NOT_CONTAINS, "a, b"), Check(CheckKind.CONTAINS, "c"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "input,critcal\nq,yes\n", "a.csv, row 2: 'critcal' .* Did you mean 'critical'"),
        ("a.csv", "input,Nivel de criticidad\nq,alta\n", "Did you mean 'critical'"),
        ("a.csv", "input,critical\nq,maybe\n", "row 2: 'critical' is neither"),
        ("a.csv", "input,source\nq,egde\n", "row 2: 'source' is not one"),
        ("a.csv", "input,expected\nq,a\n,b\n", "row 3: the case has no input"),
        ("a.csv", "¿Abren hoy?\n¿Y mañana?\n", "no column or key holds"),
        ("a.csv", "input,max_seconds\nq,1.500\n", "not clearly a number"),
        ("a.csv", "input,checks\nq,not_contains: a; contians: b\n", "Did you mean 'contains'"),
        ("a.csv", "input;checks\nq;not_contains: [a, b]\n", "one text or several"),
        ("a.csv", "input;checks\nq;no contiene: 'a', 'b'\n", "one text or several"),
        ("a.csv", "input;No contiene\nq;[1990, 2990]\n", "one text or several"),
        ("a.csv", "input,not_calls_tool\nq,refund|cancel\n", "one tool"),
        ("a.yaml", "cases: [{input: r}]\ntests: [{input: q}]", "'cases' is outside the list"),
        ("a.yaml", "defaultTests: {critical: true}\ntests: [{input: q}]", "mean 'defaultTest'"),
        ("a.json", '[{"input": "q", "expcted": "a"}]', "item 1: .* Did you mean 'expected'"),
        ("a.json", '{"critical": true, "cases": [{"input": "q"}]}', "outside the list"),
        ("a.yaml", "critical: true\ntests: [{input: q}]", "outside the list"),
        ("a.yaml", "- input: q\n- input: r\n  colour: red\n", "line 2: 'colour' is not a field"),
        ("a.yaml", "- {input: q, checks: [contians: a]}", "Did you mean 'contains'"),
        ("a.yaml", "- {input: q, checks: [regex: '(']}", "regex is not valid"),
        ("a.yaml", "- {input: q, checks: [contains: '']}", "has no value"),
        ("a.yaml", "- {input: q, checks: [not_calls_tool: {name: a, args: {}}]}", "one tool"),
        ("a.yaml", "- {input: q, repeats: 0}", "whole number"),
        ("a.yaml", "- {input: [a, b]}", "neither a text nor"),
        ("a.yaml", "- {id: a, input: q}\n- {id: a, input: r}", "line 2: the id 'a' is also in"),
        ("a.xls", "x", "not a kind of file"),
        ("a.yaml", "", "is empty"),
    ],
)
def test_mistakes_stop_the_load(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(name, content)


@pytest.mark.parametrize("header", ["N° Caso", "Nº caso", "Nro. caso", "ID Caso", "Test Case ID"])
def test_a_sheets_own_ids_are_kept(load, header):
    assert [case.id for case in load("a.csv", f"{header};Pregunta\nCP-01;q\n")] == ["CP-01"]


def test_the_header_is_not_mistaken(load):
    assert [
        case.input for case in load("a.csv", "Mensaje;Tipo\nhola;Consulta\nchao;Reclamo\n")
    ] == ["hola", "chao"]
    (case,) = load("a.csv", "Tests,\nbody,__expected\nq,contains:a\n")
    assert (case.input, case.checks) == ("q", (Check(CheckKind.CONTAINS, "a"),))


def test_clutter_is_skipped_and_folders_are_entered(make_project, baremo):
    clutter = dict.fromkeys(["README.md", ".gitkeep", "~$a.xlsx", ".~lock.a.csv#", "ideas.md"], "x")
    files = {**clutter, "inner/A.CSV": "input,Plan,vars.tier\nq,oro,2\n"}
    make_project(files={f"cases/{name}": content for name, content in files.items()})
    result = baremo("cases", "list", "--json")
    assert [case["vars"] for case in result.json] == [{"Plan": "oro", "tier": "2"}]
    assert "ideas.md is not a case file" in result.err
    assert "read as a variable: 'Plan'." in result.err


def test_answers_that_nothing_reads_are_pointed_out(make_project, baremo):
    config = '[target]\nkind = "python"\ncallable = "bot.py:ask"'
    make_project(config, {"cases/a.csv": "Pregunta;Respuesta\n¿Abren?;Sí\n"})
    assert "row 2: only a `recorded` target reads" in baremo("cases", "list").err


def test_a_named_file_must_exist(make_project):
    with pytest.raises(BaremoError, match="does not exist"):
        load_set(make_project('cases = ["a.csv", "b.csv"]', {"a.csv": "input\nq\n"}))


def ids(load, cases):
    return [case.id for case in load("a.json", cases)]


def test_a_derived_id_is_the_same_everywhere(make_project):
    files = {
        "a.csv": "Respuesta esperada;Pregunta\n12;¿Cuántos?\n",
        "a.yaml": "- {input: ¿Cuántos?, expected: 12}",
    }
    found = {load_set(make_project(f'cases = "{name}"', files))[0].id for name in files}
    assert found == {"case-yguddfqfld"}


def test_an_id_ignores_the_recorded_answer_and_the_identifiers(load):
    one = ids(load, [{"input": "Mi RUT es 12.345.678-5", "answer": "a"}])
    assert one == ids(load, [{"input": "Mi RUT es 11.111.111-1", "answer": "b"}])


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (lambda name: [{"input": f"Soy {name}, ¿mi saldo?"}], ("Juan Pérez", "María Soto")),
        (
            lambda rut: [{"input": "q"}, {"input": "q", "vars": {"rut": rut}}],
            ("7654321", "1234567"),
        ),
        (
            lambda rut: [
                {
                    "input": [
                        {"role": "assistant", "content": "¿Cuál es su RUT?"},
                        {"role": "user", "content": rut},
                    ]
                }
            ],
            ("7654321", "1234567"),
        ),
    ],
    ids=["a name", "known by its key", "known by the turn before"],
)
def test_an_id_cannot_be_used_to_guess_what_was_masked(load, written, values):
    one, other = (ids(load, written(value)) for value in values)
    assert one == other


def test_cases_that_share_an_input_stay_distinct_in_any_order(load):
    cases = [
        {"input": "q", **rest}
        for rest in ({}, {"expected": "a"}, {"answer": "a"}, {"answer": "b"}, {"vars": {"a": 1}})
    ] + [{"input": f"RUT {rut}"} for rut in ("12.345.678-5", "11.111.111-1")]
    forward = ids(load, cases)
    assert len(set(forward)) == len(cases)
    assert ids(load, cases[::-1]) == forward[::-1]
    assert len(set(ids(load, cases + cases))) == 2 * len(cases)


def test_the_outside_files_load_as_they_are(make_project, shared_data):
    folder = shared_data / "cases"
    for name, wanted in json.loads((folder / "expected.json").read_bytes()).items():
        cases = load_set(make_project(f'cases = "{name}"', {name: (folder / name).read_bytes()}))
        found = (len(cases), cases[0].question, next(iter(cases[0].expected), None))
        assert found == (wanted["count"], wanted["first_input"], wanted["first_expected"]), name
