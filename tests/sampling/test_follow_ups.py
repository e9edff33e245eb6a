import pytest

from baremo.app.workspace import Workspace
from baremo.domain.cases import Message
from baremo.domain.fingerprints import fingerprint
from baremo.stages.sample.follow_ups import context_of
from support.logs import assistant, chat, ingest, jsonl, stored, user

ABROAD = "y en el extranjero?"
CREDIT = "¿Cuál es la comisión por girar con mi tarjeta de crédito?"
DEBIT = "¿Cuál es la comisión por girar con mi tarjeta de débito?"


def context(*texts):
    return context_of([Message(("user", "assistant")[at % 2], t) for at, t in enumerate(texts)])


def after(earlier, question, answer="Claro.", **envelope):
    turns = [turn for text in earlier for turn in (user(text), assistant("Ya veo."))]
    return chat("", answer, **envelope) | {"request": {"messages": [*turns, user(question)]}}


@pytest.mark.parametrize(
    "text",
    [
        *(ABROAD, "Ok, gracias. ¿Y si la compra fue ayer?", "con débito?", "¿cómo la bloqueo?"),
        *("¿Cuánto cuesta?", "¿puedo cancelarlo?", "y cuánto demora", "What about abroad?"),
        *("Is that free?", "how long does it take?", "why?", "e no exterior?", "isso tem taxa?"),
    ],
)
def test_a_follow_up(text):
    assert context(CREDIT, "Mil pesos.", text) == CREDIT


@pytest.mark.parametrize(
    "text",
    [
        *("horario", "¿Cuál es mi saldo?", "¿y cuál es el horario de atención?", "gracias"),
        *("Perdí mi tarjeta, ¿cómo la bloqueo?", "¿En qué horario abren?", "clave olvidada"),
        *("Is it possible to pay later?", "Is there a fee for transfers?", "Qual é o meu saldo?"),
        *("É possível parcelar a fatura?", "más información de seguros", "e-mail de contacto"),
    ],
)
def test_a_question_that_stands_alone(text):
    assert context(CREDIT, "Mil pesos. ¿En qué más te ayudo?", text) == ""


def test_a_follow_up_goes_back_to_the_last_question_that_stood_alone():
    talk = (DEBIT, "Nada.", CREDIT, "¿En qué país?", "Perú", "Mil pesos.", "gracias", "De nada.")
    assert context(*talk, "¿y en Chile?") == f"{CREDIT}\nPerú"
    assert context("Bom dia, tudo bem?", "Oi!", "quanto custa?") == ""


def test_a_follow_up_is_one_question_for_each_that_it_follows(make_project, baremo):
    lines = [
        after([CREDIT], ABROAD, "Un 3% en el plan Valentina.", user_id="ana"),
        after(["hola", CREDIT.upper()], "¿Y en el extranjero?", "Un 3% en el plan Valentina."),
        after([DEBIT], ABROAD, "Gratis.", user_id="ana"),
        *(after(earlier, "¿Abren hoy?") for earlier in (["hola"], [], [CREDIT])),
    ]
    project = make_project(files={"a.jsonl": jsonl(*lines)})
    ingest(project, paths=["a.jsonl"])
    ids = {row["question_id"]: row["count"] for row in stored(project)}
    assert sorted(ids.values()) == [1, 2, 3] and ids[fingerprint("abren hoy")] == 3
    config = project.root / "baremo.toml"
    config.write_text(f"{config.read_text()}allow = ['Valentina']\n")
    assert baremo("ingest", "--reread", "a.jsonl", "--json").json["logs"][0]["unmatched"] == 0
    assert {row["question_id"]: row["count"] for row in stored(project)} == ids

    traffic = Workspace(project).traffic
    picked = [*traffic.sample(n=2, accept=True).candidates, *traffic.sample().candidates]
    assert {(one.case.messages[0].content, one.traffic, one.proposed) for one in picked} == {
        (CREDIT, 2, "Un 3% en el plan Valentina."),
        (DEBIT, 1, "Gratis."),
        ("¿Abren hoy?", 3, "Claro."),
    }


def test_a_follow_up_whose_conversation_was_erased_is_not_proposed(make_project):
    lines = [after([CREDIT], ABROAD, user_id=name) for name in ("ana", "eva")]
    project = make_project(files={"a.jsonl": jsonl(*lines)})
    ingest(project, paths=["a.jsonl"])
    Workspace(project).erasure.forget(users=["ana"])
    assert len(stored(project)) == 1 and not Workspace(project).traffic.sample().candidates
