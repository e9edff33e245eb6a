import io

import openpyxl
import pytest

from baremo.app.workspace import Workspace
from baremo.cases.load import load_set
from baremo.domain.candidates import Candidate, Draft, Feedback, Votes
from baremo.domain.cases import Case, Source
from support.logs import assistant, chat, ingest, jsonl, stored, user, word
from support.on_disk import files_with

HOURS, GOOD, BAD = "¿Abren los domingos?", "Sí, de 10 a 14.", "No tengo idea."


def rated(answer, liked=0, disliked=0, question=HOURS, before=(), **envelope):
    request = {"request": {"messages": [*before, user(question)]}}
    votes = ["up"] * liked + ["down"] * disliked
    return [chat("", answer, feedback=vote, **envelope) | request for vote in votes]


def add_log(project, name, lines):
    (project.root / name).write_bytes(jsonl(*lines))
    ingest(project, paths=[name])


def sampled(project):
    return Workspace(project).traffic.sample().candidates


def test_one_dislike_among_21_is_weighed_and_shown_in_every_review(
    make_project, baremo, monkeypatch
):
    project = make_project()
    add_log(
        project, "a.jsonl", rated(GOOD, 20) + rated(BAD, 0, 1, comment="=inútil, ana@correo.cl")
    )
    monkeypatch.setattr("sys.stdin", io.StringIO("s\n"))
    shown = [baremo(*c.split()).out for c in ("sample", "cases list --candidates", "cases review")]
    baremo("cases", "export", "review.xlsx", "--candidates")
    book = openpyxl.load_workbook("review.xlsx")
    shown.append(" ".join(str(cell.value) for cell in book.active[2]))
    for text in ("20 liked, 1 disliked", GOOD, BAD, "=inútil, [EMAIL_1]"):
        assert all(text in each for each in shown), text
    (listed,) = baremo("cases", "list", "--candidates", "--json").json
    assert (listed["votes"], listed["disliked_answer"]) == ({"liked": 20, "disliked": 1}, BAD)

    book.active["A2"] = "accept"
    book.save("review.xlsx")
    baremo("cases", "review", "review.xlsx")
    assert load_set(project) == [Case(listed["id"], HOURS, (GOOD,))]


def test_an_answer_is_judged_by_its_own_votes_over_all_files_and_ingests(make_project):
    files = {
        "logs/a.jsonl": jsonl(*rated(BAD, 5), *rated(GOOD, 2)),
        "logs/b.jsonl": jsonl(*rated("A veces.", 3), *rated(GOOD, 1)),
    }
    project = make_project(files=files)
    ingest(project, paths=["logs"])
    add_log(project, "c.jsonl", rated(BAD, 0, 6) + rated(GOOD, 1))
    (one,) = sampled(project)
    assert (one.proposed, one.case.tags) == (GOOD, ())
    assert one.feedback == Feedback(Votes(12, 6), Votes(4, 0), BAD, Votes(5, 6))

    add_log(project, "d.jsonl", rated(GOOD, 0, 9))
    Workspace(project).cases.accept([one.case.id])
    assert load_set(project)[0].expected == ()


def test_answers_that_are_equal_once_masked_share_their_votes(make_project):
    project = make_project()
    lines = [rated(f"No sé, u{n}@correo.cl", int(n < 2), int(n >= 2))[0] for n in range(5)]
    add_log(project, "a.jsonl", [*lines, chat(HOURS, "Ni idea.")])
    (one,) = sampled(project)
    assert (one.proposed, one.case.tags) == (None, ("disliked",))
    assert one.feedback.disliked_answer_votes == Votes(2, 3)


def test_a_small_budget_keeps_what_is_mostly_disliked_and_the_best_of_many_answers(make_project):
    project = make_project("[ingest]\nkeep = 4")
    lines = [line for n in range(60) for line in rated(f"Puede ser {word(n)}.", 1)]
    lines += rated(GOOD, 3) + rated(BAD, 0, 4) + rated(BAD, 0, 1, "¿Hacen factura?")
    add_log(project, "a.jsonl", lines + [chat(f"rara {word(n)}") for n in range(50)])
    proposed = {one.case.question: one.proposed for one in sampled(project)}
    assert (proposed[HOURS], proposed["¿Hacen factura?"]) == (GOOD, None)
    assert len(stored(project, "SELECT 1 FROM raw.answer_votes WHERE example")) == 3 + 4


def test_a_placeholder_of_another_conversation_is_not_taken_for_the_questions(make_project):
    project, question = make_project(), "Saldo del RUT {}"
    before = [user("Mi correo es ana@correo.cl"), assistant("Anotado.")]
    good = rated("Lo envié a ana@correo.cl", 2, 0, question.format("12.345.678-5"), before)
    bad = rated("9.876.543-3 es de eva@correo.cl", 0, 1, question.format("9.876.543-3"))
    add_log(project, "a.jsonl", good + bad)
    (one,) = sampled(project)
    assert one.case.messages[0].content == "Mi correo es [EMAIL_1]"
    assert one.proposed == "Lo envié a [EMAIL_1]"
    assert one.feedback.disliked_answer == "[RUT_1] es de [EMAIL_2]"


@pytest.mark.parametrize(
    "erasure", [{"users": ["ana"]}, {"logs": ["old.jsonl"]}, {"older_than_days": 365}]
)
def test_erasure_reaches_votes_answers_comments_and_the_case_that_copies_one(make_project, erasure):
    project, ana = make_project(), {"user_id": "ana", "timestamp": "2020-01-01"}
    chatter = [user("hola"), assistant("Dime.")]
    old = rated("clavicordio", 3, **ana) + rated(
        "acordeón", 0, 1, before=chatter, comment="ocarina", **ana
    )
    (project.root / "old.jsonl").write_bytes(jsonl(*old))
    (project.root / "first.jsonl").write_bytes(jsonl(*rated(BAD, 0, 2, user_id="eva")))
    ingest(project, paths=["first.jsonl", "old.jsonl"])
    assert Workspace(project).traffic.sample(accept=True).candidates[0].proposed == "clavicordio"
    Workspace(project).erasure.forget(**erasure)
    assert files_with(project.root, "clavicordio", "ocarina", but=["old.jsonl"]) == []
    assert stored(project, "SELECT answer FROM raw.answer_votes") == [{"answer": BAD}]


def test_reading_a_log_again_masks_its_rated_answers_again(make_project, baremo):
    project, question = make_project(), "precio del plan Valentina"
    good = rated("El plan Valentina vale mil.", 2, 0, question, [user("hola"), assistant("Dime.")])
    bad = rated("Mira el plan Javiera.", 0, 1, question, comment="no quiero el Javiera")
    add_log(project, "a.jsonl", good + bad)
    assert sampled(project)[0].proposed == "El plan [NAME_1] vale mil."
    config = project.root / "baremo.toml"
    config.write_text(f"{config.read_text()}allow = ['Valentina', 'Javiera']\n")
    baremo("ingest", "--reread", "a.jsonl")
    (one,) = baremo("cases", "list", "--candidates", "--json").json
    assert (one["input"], one["proposed"]) == (question, "El plan Valentina vale mil.")
    assert (one["proposed_votes"]["liked"], one["comment"]) == (2, "no quiero el Javiera")


def test_a_draft_is_shown_and_another_reference_makes_its_question_answerable(make_project, baremo):
    project = make_project()
    candidates = Workspace(project).store.candidates
    candidates.add([Candidate(Case(name, f"¿Hay {name}?")) for name in ("pan", "sal", "miel")])
    draft = Draft("No lo sé.", "docs/a.md", "Vendemos té.", unanswerable=True, doubtful=True)
    candidates.save_drafts(dict.fromkeys(("pan", "sal", "miel"), draft))
    baremo("cases", "export", "review.csv", "--candidates")
    sheet = project.root / "review.csv"
    for shown in (baremo("cases", "list", "--candidates").out, sheet.read_text("utf-8")):
        assert "draft: unanswerable, weak match" in shown and "docs/a.md: Vendemos té." in shown
    sheet.write_text(
        "decision,id,expected,source\naccept,pan,Sí.,unanswerable\naccept,sal,No lo sé.,\n", "utf-8"
    )
    baremo("cases", "review", "review.csv")
    assert "weak match: miel" in baremo("cases", "accept", "--all").err
    sources = {case.id: case.source for case in load_set(project)}
    assert sources == {"pan": Source.REAL, "sal": Source.UNANSWERABLE, "miel": Source.UNANSWERABLE}
