"""No case leaves the set unnoticed."""

import io

import pytest
import xlsxwriter

from baremo.cases.load import load_set
from baremo.cases.write import write_cases
from baremo.domain.cases import Case
from baremo.domain.errors import InputError

ONE = "- {input: q, answer: a, checks: [contains: a]}\n"
RECORDED = '\n[target]\nkind = "recorded"\n'


def workbook(hidden=(), **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return content.getvalue()


def conflicted(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> horario\n"


@pytest.fixture
def load(make_project):
    return lambda name, content: load_set(make_project(files={f"cases/{name}": content}))


@pytest.mark.parametrize("gone", ["qa", "qa/", "qa/*", "qa/**/*.yaml", "qa/v1.2", "cases/*"])
@pytest.mark.parametrize("command", [("run",), ("check",), ("cases", "list")])
def test_a_missing_folder_stops_the_gate(make_project, baremo, gone, command):
    make_project(f'cases = ["a.yaml", "{gone}"]' + RECORDED, {"a.yaml": ONE})
    result = baremo(*command)
    assert result.code == 2
    assert f"names {gone[:2]}" in result.out + result.err


def test_adding_a_case_makes_the_usual_folder_and_no_other(make_project, baremo):
    make_project('cases = ["a.yaml", "qa"]', {"a.yaml": ONE})
    assert "names qa, which does not exist" in baremo("bug", "--input", "r").err
    project = make_project('cases = ["a.yaml", "cases/*"]')
    assert baremo("bug", "--input", "r", "--expected", "a").code == 0
    assert [case.input for case in load_set(project)] == ["q", "r"]


def test_an_empty_folder_is_pointed_out(make_project, baremo):
    make_project('cases = ["a.yaml", "qa"]' + RECORDED, {"a.yaml": ONE, "qa/.gitkeep": ""})
    result = baremo("run")
    assert (result.code, "qa, which matches no file" in result.err) == (0, True)


@pytest.mark.parametrize(
    ("pattern", "skipped"),
    [
        ("qa/*.yaml", "qa/b.yml, qa/c.csv, qa/new/d.yaml."),
        ("qa/**/*.yaml", "qa/b.yml, qa/c.csv."),
        ("qa/[ab]*.yaml", "qa/b.yml."),
        ("*.yaml", "f.yml."),
    ],
)
def test_a_glob_says_what_it_skips(make_project, baremo, pattern, skipped):
    names = ["qa/a.yaml", "qa/b.yml", "qa/c.csv", "qa/new/d.yaml", "e.yaml", "f.yml", "labels.json"]
    make_project(
        f'cases = "{pattern}"', dict.fromkeys([*names, "qa/README.md", "qa/~$c.xlsx"], ONE)
    )
    assert f"{pattern} skips {skipped}" in " ".join(baremo("cases", "list").err.split())


def test_a_file_that_is_read_is_not_called_skipped(make_project, baremo):
    files = {
        "qa/a.yaml": "tests: file://t/*.json",
        "qa/b.yml": ONE,
        "qa/t/c.json": [{"input": "r"}],
    }
    make_project('cases = ["qa/*.yaml", "qa/*.yml"]', files)
    assert "skips" not in baremo("cases", "list").err
    make_project('cases = "qa/a.yaml"', {"qa/t/d.jsonl": {"input": "s"}})
    assert "qa/t/*.json skips qa/t/d.jsonl" in baremo("cases", "list").err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", "# - input: q\n"),
        ("a.yaml", "---\n[]\n---\n"),
        ("a.yaml", "cases: []"),
        ("a.yaml", "defaultTest: {vars: {shop: a}}\ntests:\n"),
        ("a.json", "[]"),
        ("a.json", '[{"input": null}]'),
        ("a.jsonl", "{}\n"),
        ("a.csv", "Pregunta;Respuesta esperada\n;\n"),
        ("a.xlsx", workbook(Casos=[["Pregunta"]])),
        ("a.xlsx", workbook(Casos=[])),
    ],
    ids=range(10),
)
def test_a_file_with_no_cases_is_an_error(load, name, content):
    with pytest.raises(InputError, match=f"cases/{name} has no cases"):
        load(name, content)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"t/b.csv": "question\n"}, "t/b.csv has no cases"),
        ({"t/b.tsv": "question\nr\n"}, r"file://t/\*.csv is missing"),
    ],
)
def test_included_tests_must_be_there_whatever_is_ignored(make_project, files, message):
    config = "tests: [{vars: {question: q}}, 'file://t/*.csv']"
    project = make_project(
        'cases = "a.yaml"\nignore_assertions = "file://"', files | {"a.yaml": config}
    )
    with pytest.raises(InputError, match=message):
        load_set(project)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yaml", "cases: [{input: q}]\ncríticos: [{input: r}]", "'críticos' is outside"),
        ("a.yaml", "cases: [{input: q}]\nmás: [{texto: r}]", "'más' is outside"),
        ("a.yaml", "cases: [{input: q}]\nmás: ['¿Abren?']", "'más' is outside"),
        ("a.yaml", "cases: [{input: q}]\nv2: {nuevos: [{pregunta: r}]}", "'v2' is outside"),
        ("a.yaml", "cases: [{input: q}]\notro: {input: r}", "'otro' is outside"),
        ("a.yaml", "cases: [{input: q}]\ncases: [{input: r}]", "line 2: the key 'cases'"),
        ("a.yaml", "tests: [vars: {q: a}]\nsafety: [vars: {q: b}]", "'safety' is outside"),
        ("a.yaml", "tests: [vars: {q: a}]\nscenarios: [description: b]", "scenario has no"),
        ("a.yaml", "scenarios: [{config: [vars: {a: b}], tests: []}]", "scenario has no"),
        ("a.json", '{"data": [{"input": "q"}], "extra": [{"input": "r"}]}', "'extra' is outside"),
        ("a.json", '{"input": "q", "cases": [{"input": "r"}]}', "'cases' holds more cases"),
        ("a.json", '[{"input": "q"}]\n[{"input": "r"}]', "line 2: this is not valid JSON"),
        ("a.yaml", "- input: q\n  tags:\n  - a\n  - input: r\n", "line 4 is inside .* 'tags'"),
        ("a.yaml", "- input: q\n  notes:\n  - pregunta: r\n", "line 3 is inside .* 'notes'"),
        ("a.yaml", "- input: q\n- input: #oferta de hoy\n", "line 2: the case has no input"),
        ("a.csv", "input,expected\nq,a\n\nID,Pregunta\n1,r\n", "row 4: a second table"),
        ("a.xlsx", workbook(A=[["Pregunta"], ["q"]], B=[["¿Abren?", "Sí"]]), "'B' seems to hold"),
        ("a.xlsx", workbook(A=[["Pregunta"], ["q"]], B=[["Pregnta"], ["r"]]), "'B' seems to hold"),
    ],
    ids=range(18),
)
def test_cases_outside_the_list_are_an_error(load, name, content, message):
    with pytest.raises(InputError, match=message) as error:
        load(name, content)
    assert error.value.remedy


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", "cases: [{input: q}]\n---\ncases: [{input: r}]"),
        ("a.yaml", "usual: &u [contains: a]\ncases: [{input: q, checks: *u}, {input: r}]"),
        ("a.yaml", "base: &b {input: q}\ncases: [*b, {<<: *b, input: r}]"),
        ("a.yaml", "version: 2\ntests: [{input: q, context: [{question: a}]}, {input: r}]"),
        (
            "a.json",
            {
                "by": ["qa"],
                "size": {"questions": 2},
                "metadata": {"query": "a"},
                "cases": [{"input": c} for c in "qr"],
            },
        ),
        ("a.xlsx", workbook(A=[["Mensaje"], ["q"]], B=[["Mensaje"], ["r"]], Notas=[["Ver Jira"]])),
    ],
    ids=range(6),
)
def test_what_only_looks_like_a_second_list_is_read(load, name, content):
    assert [(case.input, case.unsupported) for case in load(name, content)] == [
        ("q", ()),
        ("r", ()),
    ]


def test_a_sheet_that_gives_no_cases_is_pointed_out(make_project, baremo):
    rows = [["Pregunta"], ["¿Abren?"]]
    make_project(files={"cases/a.xlsx": workbook(["B"], A=rows, B=rows, C=rows[:1])})
    said = baremo("cases", "list").err
    assert "'B' is not read: it is hidden" in said
    assert "'C' has no rows" in said


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.csv", "input,expected\n" + conflicted("¿Abren?,Sí.", "¿Abren?,No."), "line 2"),
        (
            "a.csv",
            ("input\n" + conflicted("q", "r")).replace("\n", "\r\n").encode("utf-16"),
            "line 2",
        ),
        ("a.csv", 'input,expected\nq,"uno\n' + conflicted("dos", "tres") + 'fin"\n', "line 3"),
        ("a.csv", "input,expected\nq,a\n=======\nq,b\n", "row 3"),
        ("a.csv", "input;expected\nq;a\n>>>>>>> horario;\n", "row 3"),
        ("a.tsv", conflicted("input\nq", "input\nr"), "line 1"),
        ("a.xlsx", workbook(A=[["input"], ["<<<<<<< HEAD"], ["q"]]), "row 2"),
        ("a.yaml", conflicted("- input: q", "- input: r"), "line 1"),
        ("a.yaml", "- input: q\n>>>>>>> horario\n", "line 2"),
        ("a.json", '[{"input": "q\n' + conflicted("a", "b") + '"}]', "line 2"),
        ("a.jsonl", conflicted('{"input": "q"}', '{"input": "r"}'), "line 1"),
    ],
    ids=range(11),
)
def test_a_merge_conflict_is_named(load, name, content, place):
    with pytest.raises(InputError, match=f"{name}, {place}: .* merge conflict"):
        load(name, content)


def test_a_merge_conflict_in_a_variables_file_is_named(make_project):
    files = {
        "cases/a.yaml": "- vars: {question: 'file://q.txt'}",
        "cases/q.txt": conflicted("a", "b"),
    }
    with pytest.raises(InputError, match=r"q\.txt, line 1: .* merge conflict"):
        load_set(make_project(files=files))


@pytest.mark.parametrize("suffix", ["yaml", "json", "jsonl", "csv", "tsv", "xlsx"])
def test_a_case_about_a_merge_conflict_is_written_and_read_again(make_project, suffix):
    text = conflicted("a", "b") + "¿Qué hago?\n'<<<<<<< x"
    cases = [Case("a", text, expected=(f"Así:\n{text}",))]
    project = make_project()
    write_cases(project.root / f"cases/a.{suffix}", cases)
    assert load_set(project) == cases
