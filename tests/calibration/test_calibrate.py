import json
import shutil

import pytest

from baremo.stages.calibrate import label_file
from baremo.store.store import Store
from support.judging import RUBRIC, fenced, label_lines, lenient, prompt_of
from support.providers import error

GOOD = [(2, 2)] * 6 + [(1, 1)] * 2 + [(0, 0)] * 4


def found(baremo, *arguments):
    (findings,) = baremo("calibrate", *arguments, "--json").json["metrics"]
    return findings


def test_calibrating_makes_go_reachable(project_with, baremo):
    project = project_with()

    assert baremo("run").code == 3
    assert baremo("calibrate", "good.jsonl").code == 0
    assert baremo("run").code == 0
    store = Store(project.store_folder)
    assert store.query("SELECT passed, labels, kappa FROM calibrations").rows() == [(True, 12, 1)]
    assert store.query("SELECT labeller, count(*) FROM labels GROUP BY 1").rows() == [("Ana", 12)]


def test_sql_tells_apart_the_columns_that_labels_and_calibrations_share(project_with, baremo):
    project_with()
    baremo("calibrate", "good.jsonl")

    rows = baremo("sql", "select * from labels, calibrations", "--json").json

    assert [(row["metric"], row["metric_1"]) for row in rows] == [("rubric", "rubric")] * 12


def test_it_shows_what_is_needed_to_mend_the_judge(project_with, baremo):
    project_with(files={"l.jsonl": label_lines([*GOOD, (2, 1), (0, 2), (0, 1)], labeller="[b]Ana")})

    shown, findings = baremo("calibrate", "l.jsonl"), found(baremo)

    assert shown.code == 1
    assert "Not calibrated: the judge forgives 2 of 6 failures, over 20%." in shown.out
    assert "[b]Ana says 0, the judge 2" in shown.out
    assert findings["confusion"] == [[4, 1, 1], [0, 2, 0], [0, 1, 6]]
    assert findings["agreement"] == 0.8
    assert findings["leniency"] == pytest.approx(2 / 15)
    assert findings["forgiven_at_most"] == pytest.approx(0.7287, abs=1e-4)
    assert findings["kappa_interval"][0] < findings["kappa"] < findings["kappa_interval"][1]
    explained = [(each["label"], each["explanation"]) for each in findings["disagreements"]]
    assert explained == [(0, "Vale 2."), (0, "Vale 1."), (2, "Vale 1.")]


@pytest.mark.parametrize(("failures", "provisional"), [(9, True), (10, False)])
def test_under_ten_failures_it_is_provisional(project_with, baremo, failures, provisional):
    project_with(files={"l.jsonl": label_lines([(2, 2), (1, 1)] * 3 + [(0, 0)] * failures)})

    assert ("provisional" in baremo("calibrate", "l.jsonl").out) == provisional
    assert ("provisional" in baremo("run").out) == provisional


@pytest.mark.parametrize(
    ("labeller", "by_model"), [("model", True), ("Modelo GPT", True), ("Modesta", False)]
)
def test_a_go_says_when_the_labels_were_a_models(project_with, baremo, labeller, by_model):
    project_with(files={"l.jsonl": label_lines(GOOD, labeller=labeller)})

    assert found(baremo, "l.jsonl")["model_labelled"] == by_model
    assert ("a model's labels" in baremo("run").out) == by_model


def test_it_repeats_in_another_folder_with_no_store(project_with, baremo, tmp_path, judge):
    root = project_with().root
    baremo("calibrate", "good.jsonl")
    first = sorted(map(prompt_of, judge.requests))
    judge.requests.clear()
    clone = tmp_path / "clone"
    shutil.copytree(root, clone, ignore=shutil.ignore_patterns(".baremo", "good.jsonl"))

    assert baremo("calibrate", "--project", clone).code == 0
    assert sorted(map(prompt_of, judge.requests)) == first


def test_a_failure_replaces_an_earlier_pass(project_with, baremo, judge):
    project_with()
    baremo("calibrate", "good.jsonl")
    judge.handle = lenient

    assert baremo("calibrate").code == 1
    assert baremo("run").code == 3


@pytest.mark.parametrize(("status", "code"), [(500, 1), (401, 3)])
def test_with_no_score_at_all_the_earlier_pass_stays(project_with, baremo, judge, status, code):
    record = project_with().root / "calibration.json"
    baremo("calibrate", "good.jsonl")
    before = record.read_bytes()
    judge.handle = lambda request: error(status, "No")

    assert baremo("calibrate").code == code
    assert record.read_bytes() == before


def test_failures_that_the_judge_does_not_score_count_as_forgiven(project_with, baremo):
    project_with(files={"l.jsonl": label_lines([*GOOD, (0, "nada"), (0, "nada")])})

    findings = found(baremo, "l.jsonl")

    assert (findings["result"], findings["missing"], findings["forgiven"]) == ("undecided", 2, 2)
    assert baremo("run").code == 3


def test_repeated_rows_count_once(project_with, baremo):
    six = label_lines([(2, 2)] * 3 + [(0, 0)] * 3)
    project_with(files={"l.jsonl": six * 3 + six.replace("Pregunta ", " PREGUNTA  ")})

    result = baremo("calibrate", "l.jsonl")

    assert result.code == 1
    assert "it has 6 labels and needs 10" in result.out
    assert "18 repeated rows" in result.err


def test_the_rubrics_examples_never_count(project_with, baremo, judge):
    rubric = RUBRIC.replace("Abrimos en la semana.", "P: ¿Cuándo abren? R: En la semana.")
    rows = [("¿Cierran?", "nunca  cerramos", 0), ("¿Cuándo abren?", "En la semana.", 1)]
    rows += [("¿Cuándo llega?", "En la semana.", 2)]
    lines = [json.dumps({"input": q, "answer": a, "label": n}) + "\n" for q, a, n in rows]
    project_with(rubric, {"l.jsonl": label_lines(GOOD) + "".join(lines)})

    findings = found(baremo, "l.jsonl")

    assert findings["labels"] == len(judge.requests) == 13
    assert findings["notes"] == ["Left out 2 labels that the prompt has as an example."]


def test_an_example_is_known_whatever_number_its_placeholder_has(project_with, baremo):
    rubric = RUBRIC.replace("Nunca cerramos.", "Escribe a eva@correo.cl")
    row = {"input": "Soy ana@correo.cl", "answer": "Escribe a eva@correo.cl", "label": 0}
    project_with(rubric, {"l.jsonl": label_lines(GOOD) + json.dumps(row)})

    assert found(baremo, "l.jsonl")["labels"] == len(GOOD)


def test_a_bare_name_is_not_taken_for_an_example_that_is_another_name(project_with, baremo):
    rubric = RUBRIC.replace("Nunca cerramos.", "Pedro Rojas.")
    row = {"input": "¿Quién es la gerenta?", "answer": "Camila Soto", "label": 0}
    project_with(rubric, {"l.jsonl": label_lines(GOOD) + json.dumps(row)})

    assert found(baremo, "l.jsonl")["labels"] == len(GOOD) + 1


def test_a_file_of_which_nothing_counts_replaces_nothing(project_with, baremo):
    example = {"input": "¿Cierran?", "answer": "Nunca cerramos.", "label": 0}
    project = project_with(files={"l.jsonl": json.dumps(example)})
    baremo("calibrate", "good.jsonl")

    assert baremo("calibrate", "l.jsonl").code == 2
    assert len(label_file.load_labels(project)) == 12


def test_two_labellers(project_with, baremo):
    luis = label_lines([(1, 2), *GOOD[1:]], labeller="Luis")
    project_with(files={"l.jsonl": label_lines(GOOD, labeller="Ana") + luis})

    findings = found(baremo, "l.jsonl")

    (pair,) = findings["labellers"]
    assert (pair["labellers"], pair["answers"], pair["agreement"]) == (["Ana", "Luis"], 12, 11 / 12)
    assert findings["labels"] == 12
    assert [each["labeller"] for each in findings["disagreements"]] == ["Luis"]
    assert "Ana and Luis agree on 92% of 12 answers" in baremo("calibrate").out


def test_a_persons_label_counts_before_a_models(project_with, baremo):
    model = label_lines([(0, score) for _, score in GOOD], labeller="model")
    project_with(files={"l.jsonl": model + label_lines(GOOD, labeller="Ana")})

    findings = found(baremo, "l.jsonl")

    assert (findings["agreement"], findings["model_labelled"]) == (1, False)


def test_a_metric_is_calibrated_on_pass_or_fail(project_with, baremo):
    pairs = [("pass", 0.7)] * 4 + [(1, 1)] * 2 + [("Falla", 0.69)] * 2 + [(False, 0)] * 2
    project_with(
        RUBRIC + "[metrics]\ng_eval = 0.7", {"l.jsonl": label_lines(pairs, metric="G-Eval")}
    )

    result = baremo("calibrate", "l.jsonl", "--json")

    assert (result.code, result.json["still_needed"]) == (0, ["rubric"])
    assert result.json["metrics"][0]["confusion"] == [[4, 0], [0, 6]]


def test_a_file_replaces_an_earlier_file_on_its_own_metrics_only(project_with, baremo):
    files = {"bias.jsonl": label_lines([(1, 1)], metric="bias"), "few.jsonl": label_lines(GOOD[:9])}
    project_with(RUBRIC + "[metrics]\nbias = true", files)
    baremo("calibrate", "good.jsonl")
    baremo("calibrate", "bias.jsonl")

    assert "takes the place of 3 labels" in baremo("calibrate", "few.jsonl").err
    again = baremo("calibrate", "--json").json["metrics"]
    assert [(each["metric"], each["labels"]) for each in again] == [("rubric", 9), ("bias", 1)]


def test_labels_outlive_a_mended_rubric_and_say_so(project_with, baremo):
    project = project_with()
    baremo("calibrate", "good.jsonl")
    project_with(RUBRIC.replace("Correcta y completa", "Correcta, con su plazo"))

    result = baremo("calibrate")

    assert result.code == 0
    assert "12 labels given under an earlier wording" in result.out
    assert label_file.load_labels(project)[0].given_under["2"] == "Correcta y completa"


def test_labels_are_kept_masked_with_their_case(project_with, baremo, judge):
    row = {"input": "hola", "answer": "Su RUT es 12.345.678-5, merece 2", "label": 0}
    project = project_with(files={"l.jsonl": json.dumps(row)}, settings="external = false")

    result = baremo("calibrate", "l.jsonl")

    stored = Store(project.store_folder).query("SELECT case_id, answer FROM labels").rows()
    assert stored == [("hola", "Su RUT es [RUT_1], merece 2")]
    assert label_file.load_labels(project)[0].item.case.id == "hola"
    assert "345" not in result.out + label_file.labels_path(project).read_text("utf-8")
    baremo("calibrate")
    assert ["345" in fenced(each, "answer")[0][1] for each in judge.requests] == [True, False]


def test_spanish_headers_from_excel(project_with, baremo, judge):
    sheet = (
        "Revisión de marzo;;;;;\r\n\r\n"
        "Pregunta;Respuesta;Etiqueta;Respuesta esperada;Fuente;Evaluador\r\n"
        "¿Envían a Ñuñoa?;Sí;2,0;Sí, mañana;real;Inés\r\n"
        "¿Lloverá?;No sé;2 - Correcta;;sin respuesta;Inés\r\n"
        "¿Y hoy?;;0;;;Inés\r\n"
        "¿Y ayer?;Tampoco;;;;\r\n"
    )
    project = project_with(files={"notas.csv": sheet.encode("cp1252")})

    result = baremo("calibrate", "notas.csv")

    first, second, third = label_file.load_labels(project)
    assert (first.item.case.input, first.item.case.expected) == (
        "¿Envían a Ñuñoa?",
        ("Sí, mañana",),
    )
    assert (first.value, first.labeller) == (2, "Inés")
    assert (second.value, second.item.case.source) == (2, "unanswerable")
    assert (third.value, third.item.answer.text) == (0, "")
    assert "1 row with no label" in result.err


METRICS = "[metrics]\nbias = true\nfaithfulness = true"


@pytest.mark.parametrize(
    ("tables", "change", "told"),
    [
        (RUBRIC, {"label": 3}, "line 2: its label is not a level"),
        (RUBRIC, {"label": 1.5}, "line 2: its label is not a level"),
        (RUBRIC, {"label": True}, "line 2: its label is not a level"),
        (RUBRIC, {"label": "1 o 2"}, "line 2: its label is not a level"),
        (RUBRIC, {"input": None}, "line 2: it has no 'input'"),
        (RUBRIC, {"answer": None}, "line 2: it has no 'answer'"),
        (RUBRIC, {"input": [1]}, "line 2: its turns cannot be read"),
        (RUBRIC, {"tool_calls": "buscar"}, "line 2: its tool_calls cannot be read"),
        (RUBRIC, {"source": "otra"}, "line 2: its source is not known"),
        (RUBRIC, {"metric": "bias"}, "line 2: its metric is not selected"),
        (METRICS, {"metric": None}, "line 2: it does not say which metric"),
        (METRICS, {"label": 0.8}, "line 2: a label on bias is a pass or a fail"),
        (METRICS, {"label": "x"}, "line 2: a label on bias is a pass or a fail"),
        (METRICS, {"metric": "faithfulness"}, "nothing under 'context'"),
        ("", {}, "no rubric and no metric"),
    ],
)
def test_a_bad_row_is_named_and_nothing_changes(project_with, baremo, judge, tables, change, told):
    row = {"input": "¿Secreto?", "answer": "Secreto", "label": 1}
    row |= {"metric": "bias"} if tables == METRICS else {}
    project = project_with(tables, {"l.jsonl": f"{json.dumps(row)}\n{json.dumps(row | change)}\n"})

    result = baremo("calibrate", "l.jsonl")

    assert result.code == 2
    assert told in result.err
    assert "Secreto" not in result.err
    assert not judge.requests
    assert not label_file.labels_path(project).exists()


def test_with_no_labels_it_says_how_to_get_some(project_with, baremo):
    project_with(files={"l.csv": "input,answer,label\nHola,Buenas,\n"})

    assert "baremo label" in baremo("calibrate").err
    assert "nothing under 'label'" in baremo("calibrate", "l.csv").err
    assert baremo("calibrate", "absent.csv").code == 2
