import io
from pathlib import Path

from baremo.app.labels import shown_to_labeller
from baremo.domain.answers import Answer, Score, ScoredAnswer, Turn
from baremo.domain.cases import Case, SimulatedUser
from baremo.domain.labels import Label
from baremo.formats.read import read_rows
from baremo.formats.write import write_table
from baremo.stages.calibrate.drawing import draw
from baremo.stages.calibrate.label_file import labels_path, load_labels, save_labels
from support.runs import make_run

RUT, OTHER_RUT = "12.345.678-5", "11.111.111-1"
INTERNAL = "external = false"
CASES = [
    {"id": f"c{n}", "input": f"Soy el {RUT}, ¿y el pedido {n}?", "answer": f"Llega el día {n}"}
    for n in range(4)
]


def on_disk(project):
    stored = (path.read_bytes() for path in project.store_folder.rglob("label*.parquet"))
    return labels_path(project).read_bytes() + b"".join(stored)


def test_a_reason_typed_after_the_label_is_masked_kept_and_forgotten(
    project_with, baremo, monkeypatch
):
    project = project_with(files={"cases/set.json": CASES}, settings=INTERNAL)
    baremo("run")
    typed = ["10", "1.5", f"0 lo confunde con {OTHER_RUT}", "2 bien", "b", "2", "1: sin hora", "q"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))

    baremo("label", "--labeller", "Ana")

    labels = load_labels(project)
    expected = [(0, "lo confunde con [RUT_2]"), (2, ""), (1, "sin hora")]
    assert [(label.value, label.reason) for label in labels] == expected
    rows = baremo("sql", "SELECT reason FROM labels ORDER BY label", "--json").json
    assert [row["reason"] for row in rows] == ["lo confunde con [RUT_2]", "sin hora", None]
    assert OTHER_RUT.encode() not in on_disk(project)

    baremo("forget", "--case", labels[0].item.case.id)

    rows = baremo("sql", "SELECT reason FROM raw.label_reasons ORDER BY 1", "--json").json
    assert [row["reason"] for row in rows] == ["bien", "sin hora"]
    assert b"confunde" not in on_disk(project)


def test_reasons_come_from_a_sheet_and_from_any_file(project_with, baremo):
    own = (
        "Pregunta;Respuesta;Nota;¿Por qué?;Observaciones\n"
        f"Soy {RUT};Hola {OTHER_RUT};0;Saluda a {OTHER_RUT};Debía ser {RUT}\n"
    )
    project = project_with(
        files={"cases/set.json": CASES, "own.csv": own.encode("cp1252")}, settings=INTERNAL
    )
    baremo("run")
    baremo("label", "--export", "l.csv", "-n", 1)
    assert '"label","reason","labeller"' in Path("l.csv").read_text("utf-8")
    (row,) = (row.cells | {"reason": "=falta la hora"} for row in read_rows(Path("l.csv")))
    write_table(Path("l.csv"), list(row), [row])
    assert "would overwrite" in baremo("label", "--export", "l.csv").err
    write_table(Path("l.csv"), [*row, "label"], [row | {"label": 1}])

    baremo("calibrate", "l.csv")
    baremo("calibrate", "own.csv")

    reasons = [label.reason for label in load_labels(project)]
    assert reasons == ["=falta la hora", "Saluda a [RUT_2]\nDebía ser [RUT_1]"]


def test_a_labelled_conversation_keeps_its_simulated_users_goal(project_with):
    project = project_with()
    said = ["Hola", "Dime", "Bloquéala", "Listo"]
    turns = [
        Turn(("user", "assistant")[n % 2], text, scripted=n == 0) for n, text in enumerate(said)
    ]
    scored = ScoredAnswer("", 1, Answer("").with_turns(turns), scores={"rubric": Score(2, "")})
    cases = [Case(goal, "Hola", simulated_user=SimulatedUser(goal=goal)) for goal in ("a", "b")]
    run = make_run({case.id: [scored] for case in cases}, cases=cases)

    drawn = draw(run, project.config.selected_metrics[0], 20, 3)
    save_labels(project, [Label(item, 2) for item in drawn])

    kept = [label.item for label in load_labels(project)]
    assert [item.key for item in kept] == [item.key for item in drawn]
    assert sorted(dict(shown_to_labeller(item))["user's goal"] for item in kept) == ["a", "b"]
    assert [turn.text for turn in kept[0].answer.turns] == said
