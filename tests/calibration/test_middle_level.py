"""A judge that never notices an incomplete answer must not be called calibrated."""

from dataclasses import replace
from pathlib import Path

import pytest

from baremo.config.judge import CalibrationConfig
from baremo.domain.answers import Answer
from baremo.domain.cases import Case
from baremo.domain.labels import Item
from baremo.domain.runs import CalibrationStatus
from baremo.formats.read import read_rows
from baremo.formats.write import write_table
from baremo.stages.calibrate.rule import Assessment, ConfusionMatrix, assess
from baremo.stages.calibrate.spoiling import known_incomplete
from support.judging import RUBRIC, fenced, label_lines
from support.loopback import completion

WHOLE = "El plazo es de {} días. Debes traer la boleta original."
CASES = [
    {"id": f"c{n}", "input": f"¿Plazo del plan {n}?", "expected": text, "answer": text}
    for n, text in ((n, WHOLE.format(100 + 10 * n)) for n in range(40))
]


def deserved(answer, expected):
    return 2 if answer == expected else 1 if answer in expected else 0


def judging(sees_incomplete):
    def handle(request):
        ((_, answer),) = fenced(request, "answer")
        asked = request.json["messages"][-1]["content"]
        (case,) = (case for case in CASES if case["input"] in asked)
        score = deserved(answer, case["expected"])
        score = 2 if score == 1 and not sees_incomplete else score
        return completion({"reasoning": "Comparada.", "score": score})

    return handle


def test_a_judge_blind_to_incomplete_answers_cannot_pass_a_degraded_prompt(
    project_with, judge, baremo
):
    judge.handle = judging(sees_incomplete=False)
    strict = RUBRIC + "[threshold]\nmean = 1.8\n"
    project_with(strict, {"cases/set.json": CASES})
    baremo("run")
    baremo("label", "--export", "l.csv")
    rows = [row.cells for row in read_rows(Path("l.csv"))]
    rows = [row | {"label": deserved(row["answer"], row["expected"])} for row in rows]
    write_table(Path("l.csv"), list(rows[0]), rows)
    assert sorted(row["label"] for row in rows) == [0] * 5 + [1] * 5 + [2] * 10

    # With agreement asked of it so loosely, only the middle level can fail this judge.
    lax = strict + "[calibration]\nmin_agreement = 0.7\n"
    cut = [case | {"answer": case["answer"].partition(" Debes")[0]} for case in CASES[:11]]
    project_with(lax, {"cases/set.json": cut + CASES[11:]})
    refused, degraded = baremo("calibrate", "l.csv"), baremo("run", "--json")

    assert refused.code == 1
    assert "Not calibrated: the judge overlooks 5 of 5 incomplete answers" in refused.out
    assert (degraded.json["verdict"], degraded.json["mean"]) == ("inconclusive", 2)

    judge.handle = judging(sees_incomplete=True)
    passed, degraded = baremo("calibrate"), baremo("run", "--json")

    assert passed.code == 0
    assert "incomplete" not in passed.out
    assert (degraded.json["verdict"], degraded.json["mean"]) == ("no_go", 1.725)


@pytest.mark.parametrize(
    ("middle", "missing", "result", "untested"),
    [
        ([0, 1, 2], 0, Assessment.FAILED, ()),
        ([0, 2, 1], 0, Assessment.PASSED, ()),
        ([0, 2, 2], 0, Assessment.PASSED, ()),
        ([2, 0, 1], 0, Assessment.PASSED, ()),
        ([0, 0, 2], 0, Assessment.PASSED, ("incomplete",)),
        ([0, 1, 1], 1, Assessment.UNDECIDED, ("incomplete",)),
        ([0, 0, 2], 1, Assessment.FAILED, ("incomplete",)),
        ([0, 2, 0], 1, Assessment.PASSED, ("incomplete",)),
    ],
)
def test_the_rule_on_the_middle_level(middle, missing, result, untested):
    matrix = ConfusionMatrix([[10, 0, 0], middle, [0, 0, 20]], [0, missing, 0])

    assert (assess(matrix, CalibrationConfig())[0], matrix.untested) == (result, untested)


def test_without_such_labels_it_holds_and_says_what_is_untested(project_with, baremo):
    project_with(files={"l.jsonl": label_lines([(2, 2)] * 3 + [(0, 0)] * 10)})
    said = "has not been tested on incomplete answers"

    calibrated, run = baremo("calibrate", "l.jsonl"), baremo("run", "--json", "--html", "r.html")

    assert said in calibrated.out
    assert run.json["verdict"] == "go"
    assert [said in reason for reason in run.json["reasons"] if "provisional" in reason] == [True]
    assert said in Path("r.html").read_text("utf-8")


def test_an_older_run_was_provisional_for_its_few_failures():
    older = CalibrationStatus(provisional=True)

    assert older.provisional_on == ("failures",)
    assert replace(older, provisional=False).provisional_on == ()


@pytest.mark.parametrize(
    ("good", "reference", "incomplete"),
    [
        (
            "Con gusto te ayudo. El límite es $5.000.000. El primer giro topa en $250.000. ¿Más?",
            "Límite de $5.000.000, y el primer giro con tope de $250.000",
            "Con gusto te ayudo. El límite es $5.000.000. ¿Más?",
        ),
        ("Trae:\n- boleta\n- carnet", "", "Trae:\n- boleta"),
        ("Steps:\n1. Open the app\n2. Tap Cards\n\nEnjoy!", "", "Steps:\n1. Open the app\nEnjoy!"),
        ("Debes traer la boleta, tu carnet y el producto.", "", "Debes traer la boleta."),
        ("Estamos en Av. Matta 12. Abre a las 9.", "", "Estamos en Av. Matta 12."),
        ("退货期限是三十天。请携带收据和身份证。", "", "退货期限是三十天。"),
        ("Возврат в течение 30 дней. Нужен паспорт.", "", "Возврат в течение 30 дней."),
        ("¡Hola, buenas tardes! Sí, puedes pagar con débito.", "", None),
        ('{"total": 3990, "moneda": "CLP"}', "", None),
    ],
)
def test_an_incomplete_answer_is_made_by_structure(good, reference, incomplete):
    item = Item("rubric", Case("c", "¿?", (reference,)), Answer(good))

    assert next((made.answer.text for made in known_incomplete([item])), None) == incomplete
