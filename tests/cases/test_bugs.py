import os
import subprocess
import sys

import pytest

from baremo.cases.load import load_set
from baremo.domain.cases import CheckKind, Critical, Message, Source
from support.loopback import completion

RUT = "12.345.678-5"
RUBRIC = """
[rubric]
2 = { means = "Right", example = "a" }
1 = { means = "Partly", example = "b" }
0 = { means = "Wrong", example = "c" }
"""
JIRA = """\
Summary,Issue key,Issue Type,Reporter,Etiquetas,Etiquetas,Description,Custom field (Esperado)
Precio malo,SOP-1,Bug,ana@correo.cl,bot,prompt-injection,"Pasa siempre.
*Pregunta:* ¿Cuánto cuesta?
h3. Respuesta obtenida
{quote}Es gratis.{quote}
h3. Ambiente
Chrome",Mil pesos
Nuevo menú,SOP-2,Story,,,,,
Horario,SOP-3,Error,,,,"Al preguntar ""¿Abren el domingo?"" dice que sí",
"""


def drop(project, name, text):
    """A file that has been in the inbox for a while."""
    path = project.root / "inbox" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    os.utime(path, (1, 1))
    return path


def test_a_bug_reported_twice_is_one_masked_case_in_the_files_and_the_store(make_project, baremo):
    project = make_project()
    report = ["bug", "--input", f"Mi RUT es {RUT}, ¿mi saldo?", "--answer", f"- {RUT}: cero"]
    first = baremo(*report, "--ticket", "SOP-7", "--json").json["bugs"][0]
    again = baremo(*report, "--ticket", "SOP-7", "--json").json["bugs"][0]
    more = baremo(*report, "--ticket", "SOP-9", "--check", "not_contains: cero", "--json").json[
        "bugs"
    ][0]
    assert [bug["change"] for bug in (first, again, more)] == ["added", "known", "updated"]
    assert [bug["proof"]["fails"] for bug in (first, more)] == [False, True]
    (case,) = load_set(project)
    assert (case.input, case.source) == ("Mi RUT es [RUT_1], ¿mi saldo?", Source.BUG)
    assert (case.ticket, case.bad_answer) == ("SOP-7, SOP-9", "- [RUT_1]: cero")
    stored = baremo("sql", "SELECT case_id, status, bad_answer FROM cases", "--json").json
    assert stored == [{"case_id": case.id, "status": "accepted", "bad_answer": case.bad_answer}]
    assert not any(RUT.encode() in f.read_bytes() for f in project.root.rglob("*") if f.is_file())
    assert not list((project.store_folder / "drafts").iterdir())


def test_two_tickets_that_want_different_answers_are_two_cases(make_project, baremo):
    project = make_project()
    for ticket, expected in [("A-1", "sí"), ("A-2", "no")] * 2:
        baremo("bug", "--input", "¿Hay?", "--ticket", ticket, "--expected", expected)
    assert {(c.ticket, c.expected) for c in load_set(project)} == {
        ("A-1", ("sí",)),
        ("A-2", ("no",)),
    }


def test_a_leak_still_fails_after_masking(make_project, baremo):
    make_project()
    result = baremo(
        "bug",
        "--input",
        "¿Quién más compró?",
        "--answer",
        f"El {RUT}",
        "--critical",
        "personal_data",
    )
    assert "It fails on the bad answer, as it should: no_personal_data" in result.out


@pytest.mark.parametrize(("score", "said"), [(0, "It fails on the bad"), (2, "proves nothing")])
def test_the_judge_tries_what_no_check_catches(make_project, baremo, serve, score, said):
    judge = serve(lambda _: completion({"reasoning": "Why.", "score": score}))
    make_project(f'{RUBRIC}[judge]\nprovider = "compatible"\nmodel = "m"\nbase_url = "{judge.url}"')
    result = baremo("bug", "--input", f"Soy {RUT}", "--expected", "Hola", "--answer", "Chao")
    assert (result.code, said in result.out) == (0, True)
    assert b"Chao" in judge.requests[0].body and RUT.encode() not in judge.requests[0].body


def test_with_no_key_the_bug_is_added_with_a_warning(make_project, baremo):
    project = make_project(RUBRIC)
    result = baremo("bug", "--input", "q", "--expected", "a", "--answer", "b")
    assert (result.code, len(load_set(project))) == (0, 1)
    assert "could not be tried" in result.out and "DEEPSEEK_API_KEY" in result.out


def test_a_jira_export(make_project, baremo):
    project = make_project(files={"jira.csv": JIRA})
    result = baremo("bug", "jira.csv", "--json").json
    price, hours = sorted(load_set(project), key=lambda case: case.ticket)
    assert (price.input, price.expected, price.bad_answer) == (
        "¿Cuánto cuesta?",
        ("Mil pesos",),
        "Es gratis.",
    )
    assert (price.ticket, price.critical, price.vars) == ("SOP-1", Critical.INJECTION, {})
    assert (hours.input, result["not_bugs"]) == ("¿Abren el domingo?", 1)
    assert "does not mark the question" in result["bugs"][1]["warnings"][0]


def test_github_issues(make_project, baremo):
    body = "### Input\r\n\r\nDo you ship?\r\n\r\n### Expected behavior\r\n<!-- say -->\r\nYes\r\n"
    body += "\r\n### Actual\r\n\r\n_No response_"
    issues = [
        {
            "id": 99,
            "number": 4,
            "title": "Shipping",
            "body": body,
            "labels": [{"name": "critical"}],
        },
        {"number": 5, "title": "Fix", "body": None, "pull_request": {"url": "x"}},
    ]
    project = make_project(files={"issues.json": issues})
    baremo("bug", "issues.json")
    (case,) = load_set(project)
    assert (case.input, case.expected, case.ticket) == ("Do you ship?", ("Yes",), "#4")
    assert (case.bad_answer, case.critical) == (None, None)


@pytest.mark.parametrize(
    ("note", "asked"),
    [
        ("Usuario: jp-77\nPregunta: ¿Hay té?\nBot: No", "¿Hay té?"),
        (
            "Usuario: hola\nBot: dime\nUsuario: ¿Hay té?\nBot: No",
            (Message("user", "hola"), Message("assistant", "dime"), Message("user", "¿Hay té?")),
        ),
    ],
    ids=["who asked", "a pasted chat"],
)
def test_the_input_is_the_question_that_went_wrong(make_project, baremo, note, asked):
    project = make_project(files={"bug.txt": note})
    baremo("bug", "bug.txt")
    (case,) = load_set(project)
    assert (case.input, case.bad_answer) == (asked, "No")


def test_a_second_kind_of_critical_is_not_lost_in_silence(make_project, baremo):
    project = make_project()
    baremo("bug", "--input", "q", "--critical", "injection")
    assert "differs in critical" in baremo("bug", "--input", "q", "--critical", "personal_data").out
    (case,) = load_set(project)
    assert [check.kind for check in case.all_checks] == [CheckKind.NO_PERSONAL_DATA]


@pytest.mark.parametrize("arguments", [[], ["inbox/de Juan Pérez.txt"]])
def test_a_name_in_a_broken_files_name_is_not_shown(make_project, baremo, arguments):
    drop(make_project(), "de Juan Pérez.txt", "%PDF-1.7")
    error = baremo("bug", *arguments).err
    assert "de [NAME_1].txt is not a text file" in error
    assert "Pérez" not in error


def test_the_inbox_is_read_once_and_left_as_it_is(make_project, baremo):
    project = make_project()
    sheet = f"Pregunta;Respuesta;Autor\nSoy {RUT};mal;ana@correo.cl\n"
    drop(project, "a.csv", sheet)
    drop(project, "b.txt", "Pregunta: ¿Hay té?\nEsperado: Sí")
    broken = drop(project, f"{RUT}.json", "{")
    result = baremo("bug")
    assert (result.code, len(load_set(project)), RUT in result.err) == (2, 2, False)
    broken.unlink()
    assert baremo("bug", "--json").json["bugs"] == []
    for file in (project.root / "cases").iterdir():
        file.unlink()
    grown = drop(project, "a.csv", sheet + "Otra;mal;\n")
    assert [bug["change"] for bug in baremo("bug", "--json").json["bugs"]] == ["removed", "added"]
    assert RUT in grown.read_text("utf-8")
    assert [bug["change"] for bug in baremo("bug", grown, "--json").json["bugs"]] == [
        "added",
        "known",
    ]


def test_a_bug_that_the_judge_cannot_score_says_so(make_project, baremo):
    make_project(RUBRIC + '[judge]\nprovider = "local"')
    assert "A run will refuse it" in baremo("bug", "--input", "q", "--criteria", "Is kind").out


@pytest.mark.parametrize("pattern", ["evals", "evals/*.csv", "evals/**/test_*.json", "*/set-*"])
def test_the_case_is_written_where_the_config_finds_it(make_project, baremo, pattern):
    project = make_project(f'cases = "{pattern}"')
    baremo("bug", "--input", "q", "--expected", "a")
    assert [case.input for case in load_set(project)] == ["q"]


def test_nothing_is_added_where_the_config_would_not_find_it(make_project, baremo):
    make_project('cases = "a.csv"', {"a.csv": "input\nr\n"})
    assert "would not find a new case file" in baremo("bug", "--input", "q").err
    assert baremo("sql", "SELECT * FROM cases", "--json").json == []


def test_processes_that_report_at_once_lose_nothing(make_project):
    project = make_project()
    command = [sys.executable, "-m", "baremo", "bug", "--input", "q", "--ticket"]
    processes = [
        subprocess.Popen([*command, f"A-{n}"], stdout=subprocess.DEVNULL) for n in range(3)
    ]
    assert [process.wait() for process in processes] == [0, 0, 0]
    (case,) = load_set(project)
    assert sorted(case.ticket.split(", ")) == ["A-0", "A-1", "A-2"]
