"""What masking has left with no point is flagged, and joins the set only once it is seen."""

import csv
import io
import os
import sys

import pytest

from baremo.cases.load import load_set
from baremo.cases.masking import lost_point
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case, Check, CheckKind, Critical, Message
from baremo.store.store import Store
from support.logs import asked
from support.on_disk import files_with

# A plan that is named like a person, which the rules mask whatever the name model does.
PLAN = "cuanto vale el plan Valentina"
PLANS = ("Valentina", "Javiera", "Catalina")
MASKED_PLAN = "cuanto vale el plan [NAME_1]"
ALLOWED = '[privacy]\nnames = "rules"\nallow = ["Valentina"]\n'


@pytest.mark.parametrize(
    "question",
    [
        "cuanto cobran de [NAME_1]",
        "[NAME_1]",
        "¿[NAME_1], [RUT_1]?",
        "[NAME_1] de [NAME_2]",
        "necesito la [NAME_1] de [NAME_2]",
        "vale [NAME_1]",
        "hola [NAME_1]",
        "[NAME_1] is lost, please help",
        "¿Cuál es la probabilidad de [NAME_1] mañana?",
        "[NAME_1] mi pedido",
        "hacen envios a [NAME_1]?",
        "soy [NAME_1] y quiero el pollo sin [NAME_2]",
        "ayer fui al local del centro y pedí la [NAME_1] pero dijeron que debía verlo por internet",
    ],
)
def test_a_question_that_lost_its_subject_is_flagged(question):
    assert lost_point(Case("a", question))


@pytest.mark.parametrize(
    "question",
    [
        "hola",
        "Mi RUT es [RUT_1], ¿mi saldo?",
        "Soy [NAME_1] y no me llega el pedido",
        "Hola, [NAME_1] aquí. ¿Abren hoy?",
        "quiero transferir 20 lucas a [NAME_1]",
        "la Sra. [NAME_1] me atendió mal",
        "mis hijos: mi hija [NAME_1] y [NAME_2], ¿tienen cobertura?",
        "¿Cuándo llega mi pedido?\n[NAME_1]",
        "[NAME_1] rut [RUT_1] saldo",
        "This is [NAME_1], please cancel my booking",
    ],
)
def test_a_question_that_only_lost_a_person_is_not(question):
    assert lost_point(Case("a", question)) is None


@pytest.mark.parametrize(
    ("prompt", "reply", "flagged"),
    [
        ("¿A nombre de quién?", "[NAME_1]", False),
        ("¿Cuál es tu RUT?", "[RUT_1]", False),
        ("¿Qué documento necesitas?", "[NAME_1]", True),
    ],
)
def test_a_reply_is_read_after_what_was_asked_for(prompt, reply, flagged):
    turns = (Message("user", "Ayuda"), Message("assistant", prompt), Message("user", reply))
    assert bool(lost_point(Case("a", turns))) is flagged


def test_a_case_with_nothing_left_to_judge_by_is_flagged():
    never = (Check(CheckKind.NOT_CONTAINS, "[NAME_1]"),)
    assert "judge an answer by" in lost_point(Case("a", "¿Qué plan hay?", checks=never))
    assert lost_point(Case("a", "¿Qué plan hay?", ("[NAME_1].",)))
    assert not lost_point(Case("a", "¿Quién más?", checks=never, critical=Critical.PERSONAL_DATA))
    assert not lost_point(Case("a", "Soy [NAME_1]. ¿Cómo me llamo?", ("[NAME_1]",)))


@pytest.fixture
def project(make_project):
    project = make_project()
    proposed = [Candidate(Case("plan", MASKED_PLAN), "Mil pesos"), Candidate(Case("ok", "¿Abren?"))]
    Store(project.store_folder).candidates.add(proposed)
    return project


def questions(project):
    return sorted(case.question for case in load_set(project))


def test_accepting_all_leaves_it_until_it_is_named(project, baremo):
    listed = baremo("cases", "list", "--candidates", "--json").json
    assert [bool(one["flag"]) for one in listed] == [True, False]
    assert "plan is flagged" in baremo("cases", "list", "--candidates").out
    assert baremo("cases", "accept", "--all", "--json").json["flagged"] == ["plan"]
    assert questions(project) == ["¿Abren?"]
    assert "in spite of its flag" in baremo("cases", "accept", "plan").err
    assert "no point in the question of" in baremo("check").out


def test_a_question_mended_in_the_terminal_is_not_spoiled_again(project, baremo, monkeypatch):
    def mend():
        monkeypatch.setattr("sys.stdin", io.StringIO(f"m\n{PLAN}\n\nq\n"))
        return baremo("cases", "review")

    first = mend()
    assert "Flagged: [NAME_1] may hide" in first.out and "`allow`" in first.err
    assert questions(project) == []
    (project.root / "baremo.toml").write_text(ALLOWED)
    mend()
    assert load_set(project) == [Case("plan", PLAN, ("Mil pesos",))]


@pytest.mark.parametrize(
    ("typed", "entered"),
    [(MASKED_PLAN, True), (PLAN, False), ("cuanto vale el plan básico", True)],
)
def test_a_sheet_shows_the_flag(project, baremo, typed, entered):
    baremo("cases", "export", "review.csv", "--candidates")
    sheet = project.root / "review.csv"
    header, row, _ = csv.reader(io.StringIO(sheet.read_text("utf-8-sig")))
    assert "may hide" in row[header.index("flag")]
    row[0], row[header.index("input")] = "sí", typed
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, row])
    assert baremo("cases", "review", "review.csv").code == 0
    assert questions(project) == ([typed] if entered else [])


def test_sampling_straight_into_the_set_leaves_it_waiting(make_project, baremo):
    project = make_project(files={"log.jsonl": asked(PLAN, "Valentina", "¿Abren el domingo?")})
    baremo("ingest", "log.jsonl")
    said = baremo("sample", "--accept").out
    assert "no point in 2 of 3 questions" in said and "added 1 to the set" in said
    assert questions(project) == ["¿Abren el domingo?"]
    assert baremo("sample", "--json").json["candidates"] == []


def test_a_rejected_spoiled_question_does_not_keep_out_the_whole_one(make_project, baremo):
    question = "cuanto cuesta mensualmente contratar el plan Valentina"
    project = make_project(files={"a.jsonl": asked(question), "b.jsonl": asked(f"{question}?")})
    baremo("ingest", "a.jsonl")
    baremo("sample")
    baremo("cases", "reject", "--all")
    (project.root / "baremo.toml").write_text(ALLOWED)
    baremo("ingest", "b.jsonl")
    assert [one["input"] for one in baremo("sample", "--json").json["candidates"]] == [
        f"{question}?"
    ]


def drop_in_inbox(project, name, ticket):
    path = project.root / "inbox" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"input,expected,ticket\n{PLAN},Mil pesos,{ticket}\n")
    os.utime(path, (1, 1))


def test_a_bug_waits_by_every_route_and_other_tickets_stay_apart(make_project, baremo):
    project = make_project()
    drop_in_inbox(project, "a.csv", "A-1")
    results = [baremo("bug", "--json"), baremo("bug", "inbox/a.csv", "--json")]
    results.append(baremo("bug", "--input", PLAN, "--ticket", "A-2", "--json"))
    drop_in_inbox(project, "b.csv", "A-3")
    results.append(baremo("bug", "--json"))
    assert [result.json["bugs"][0]["change"] for result in results] == ["waiting"] * 4
    baremo("cases", "accept", "--all")
    assert load_set(project) == []
    baremo("cases", "accept", results[0].json["bugs"][0]["id"])
    (case,) = load_set(project)
    assert (case.source, case.ticket, case.expected) == ("bug", "A-1", ("Mil pesos",))
    waiting = baremo("cases", "list", "--candidates", "--json").json
    assert [one["ticket"] for one in waiting] == ["A-2", "A-3"]


def test_bugs_that_only_masking_made_alike_are_not_merged(make_project, baremo):
    rows = [f"cuanto vale el plan {plan},{price}" for price, plan in enumerate(PLANS)]
    make_project(files={"bugs.csv": "\n".join(["input,expected", *rows])})
    for _ in range(2):
        baremo("bug", "bugs.csv")
    waiting = baremo("cases", "list", "--candidates", "--json").json
    assert [one["expected"] for one in waiting] == ["0", "1", "2"]


def test_a_bug_reported_again_once_its_word_is_allowed_replaces_the_one_that_waits(
    make_project, baremo
):
    project = make_project()
    for ticket, plan in [("A-1", PLAN), ("A-2", "tienen el plan Valentina")]:
        baremo("bug", "--input", plan, "--ticket", ticket)
    (project.root / "baremo.toml").write_text(ALLOWED)
    baremo("bug", "--input", PLAN, "--ticket", "A-1")
    assert questions(project) == [PLAN]
    assert [o["ticket"] for o in baremo("cases", "list", "--candidates", "--json").json] == ["A-2"]


@pytest.mark.parametrize("source", ["flags", "file"])
def test_only_a_terminal_is_shown_the_masked_values(make_project, baremo, monkeypatch, source):
    question = "Soy Ana Soto (12.345.678-5), clave: Tr3s.tigres ¿mi saldo?"
    project = make_project(files={"raw/bug.txt": f"Pregunta: {question}"})
    report = ["bug", *(["--input", question] if source == "flags" else ["raw/bug.txt"])]
    piped = baremo(*report).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown, as_json = baremo(*report).out, baremo(*report, "--json")
    assert 'Masked "Ana Soto" as [NAME_1] in input' in shown and '"12.345.678-5" as [RUT' in shown
    assert "[SECRET_1] in input" in shown and "tigres" not in shown
    assert "[NAME_1] in input" in piped and "[NAME_1] in input" in as_json.json["bugs"][0]["masked"]
    assert "Soto" not in piped + as_json.out
    assert files_with(project.root, "Soto", "12.345.678", but=["raw"]) == []


def test_the_scheduled_flow_tells_of_a_waiting_bug_and_prefect_learns_no_value(
    make_project, baremo, serve, with_prefect, monkeypatch
):
    hook = serve(lambda request: {})
    project = make_project(f'[notify]\nwebhook = "{hook.url}"')
    drop_in_inbox(project, "a.csv", "A-1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert 'Masked "Valentina"' in baremo("bug").out
    assert load_set(project) == [] and b"1 bug waits" in hook.requests[0].body
    with_prefect.flush()
    assert files_with(with_prefect.home, "Valentina") == []
