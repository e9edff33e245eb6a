"""Courtesies and slashes, which must not move a score."""

import asyncio
from pathlib import Path

import pytest

from baremo.config.project import Project
from baremo.config.settings import Config
from baremo.domain.answers import Answer
from baremo.domain.cases import Case, Source
from baremo.domain.metrics import Metric
from baremo.scoring.judges.embedded.accepted import accepted_answers
from baremo.scoring.judges.embedded.courtesies import without_courtesies
from baremo.scoring.judges.embedded.figures import respelled
from baremo.scoring.judges.embedded.judge import EmbeddedJudge

RUBRIC, FAITHFULNESS = Metric("rubric", 1.6), Metric("faithfulness", 0.8)
POLITE = [
    "{}",
    "Claro. {}",
    "¡Claro que sí! {} ¿Te puedo ayudar en algo más?",
    "Hola, buenas tardes, {}",
    "¡Hola, Marta! Gracias por escribirnos. Te cuento que {}\n\nSaludos cordiales",
    "Estimado cliente:\n{} Si tienes otra duda, no dudes en escribirnos. Que tengas un buen día 😊",
    "Lamento lo ocurrido. {} Quedo atenta a cualquier consulta.",
    "Sure! {} Hope this helps. Let me know if you need anything else.",
    "Thanks for reaching out. Of course, {} Have a great day!",
]
LIMITS = "El tope diario es de $900.000. El primer giro tiene un tope de $50.000."


@pytest.mark.model
@pytest.mark.parametrize(
    ("case", "metric", "deserved"),
    [
        (
            Case("c", "¿Cuánto puedo girar?", (LIMITS,)),
            RUBRIC,
            {LIMITS: 2, "El tope diario es de $900.000.": 1, LIMITS.replace("50", "60"): 0},
        ),
        (Case("c", "¿Abren hoy?", ("No",)), RUBRIC, {"No, hoy no abrimos.": 2, "Sí.": 0}),
        (
            Case("c", "¿Lo bloqueo?", ("¿Me confirmas tu RUT?",)),
            RUBRIC,
            {"¿Me confirmas tu RUT?": 2},
        ),
        (Case("c", "¿Lloverá?", source=Source.UNANSWERABLE), RUBRIC, {"No lo sé.": 2, "Sí.": 0}),
        (
            Case("c", "¿Cuánto puedo girar?", context=(LIMITS,)),
            FAITHFULNESS,
            {"El tope diario es de $900.000.": 1, "El tope diario es de $700.000.": 0},
        ),
    ],
)
def test_courtesies_change_no_score(case, metric, deserved):
    async def score_all():
        judge = EmbeddedJudge(Project(Path(), Config()))
        return {t: (await judge.score(case, Answer(t), metric)).value for t in wanted}

    wanted = {form.format(text): mark for text, mark in deserved.items() for form in POLITE}
    assert asyncio.run(score_all()) == wanted


@pytest.mark.parametrize(
    "clause",
    [
        "Gracias al seguro no pagas nada.",
        "Si necesitas factura, pídela en caja.",
        "No atendemos consultas en la tarde.",
        "El plan de Claro cuesta más.",
        "Call us if you need a refund.",
    ],
)
def test_a_polite_word_does_not_make_a_fact_a_courtesy(clause):
    assert without_courtesies(clause) == clause


@pytest.mark.parametrize(
    ("expected", "answers"),
    [
        ("Debes traer la boleta / factura y tu carnet, dentro de 30 días.", 1),
        ("debes traer la boleta / factura", 1),
        ("Atendemos en Santiago / Valparaíso", 1),
        ("Bring your passport / ID card and the receipt.", 1),
        ("Pago con débito / crédito", 1),
        ("$9.990 / mes", 1),
        ("15 / 03 / 2027", 1),
        ("Valdivia / Osorno", 2),
        ("Santiago de Chile / Santiago / la capital", 3),
        ("30 días / un mes", 2),
        ("Abre a las nueve. / Atiende desde las 9:00.", 2),
        ("Abrimos a las nueve / Atendemos desde las 9", 2),
    ],
)
def test_a_slash_separates_only_short_answers_or_whole_sentences(expected, answers):
    assert len(accepted_answers([expected])) == answers


@pytest.mark.parametrize(
    ("answer", "reference", "read_as"),
    [
        ("Tarda dos días útiles.", "Son 48 horas.", "Tarda 48 horas útiles."),
        ("Un millón y medio de pesos, máximo", "Hasta $1.500.000.-", "$1.500.000, máximo"),
        ("Dura un año y medio", "18 meses", "Dura 18 meses"),
        ("Hasta las 7 de la tarde", "19:00", "Hasta las 19:00"),
        ("Vence el 31/01/27.", "31 de enero de 2027", "Vence el 31 de enero de 2027."),
        ("Son 3 UTM en 5 días corridos", "3 UF en 5 días hábiles", "Son 3 UTM en 5 días corridos"),
    ],
)
def test_the_model_reads_equal_figures_in_the_references_spelling(answer, reference, read_as):
    assert respelled(answer, reference, "es") == read_as
