import io
import re
from collections import Counter
from pathlib import Path

import pytest

from baremo.app.workspace import Workspace
from baremo.domain.answers import Answer, ToolCall
from baremo.domain.cases import Case, Message, Source
from baremo.domain.labels import Item, Label
from baremo.formats.read import read_rows
from baremo.formats.write import write_table
from baremo.stages.calibrate import label_file
from baremo.stages.calibrate.drawing import known_bad
from baremo.stages.calibrate.label_sheets import read_labels, write_sheet
from support.judging import RUBRIC

SOURCES = ["real"] * 24 + ["edge", "unanswerable", "adversarial"] * 2


def cases(scores):
    return [
        {
            "id": f"c{n}",
            "input": f"¿Cuánto demora el envío a la zona {'ABCDEF'[n % 6]}{'GHIJK'[n // 6]}?",
            "answer": f"Demora {n + 2} días, merece {score}",
            "source": source,
        }
        for n, (score, source) in enumerate(zip(scores, SOURCES, strict=True))
    ]


MIXED = cases([0] * 7 + [1] * 3 + [2] * 20)


@pytest.fixture
def project(project_with, baremo):
    project = project_with(files={"cases/set.json": MIXED})
    baremo("run", "--repeats", 2)
    return project


@pytest.fixture
def typing(baremo, monkeypatch):
    def run(keys, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{key}\n" for key in keys)))
        return baremo("label", "--labeller", "Ana", *arguments)

    return run


def deserved(answer):
    return int(re.search(r"merece (\d)", answer)[1])


def test_the_sample_spans_sources_and_scores_and_can_be_extended(project):
    items = Workspace(project).labels.draw(labeller="Ana").pending
    marks = [deserved(item.answer.text) for item in items]

    assert len({item.case.id for item in items}) == len(items) == 20
    assert {item.case.source for item in items} == set(SOURCES)
    assert Counter(marks) == {0: 5, 1: 3, 2: 12}
    assert marks != sorted(marks)
    assert Workspace(project).labels.draw(labeller="Luis").pending == items
    larger = Workspace(project).labels.draw(labeller="Ana", n=28).pending
    assert {item.key for item in items} < {item.key for item in larger}


def test_known_bad_answers_fill_in_for_failures(project_with, baremo):
    passing = cases([2] * 30)
    passing[0] |= {"source": "bug", "bad_answer": "Llega hoy mismo."}
    project = project_with(files={"cases/set.json": passing})
    baremo("run")

    items = Workspace(project).labels.draw(labeller="Ana").pending

    given = {case["id"]: case["answer"] for case in passing}
    wrong = [item.answer.text for item in items if item.answer.text != given[item.case.id]]
    assert (len(items), len(wrong)) == (20, 5)
    assert "Llega hoy mismo." in wrong


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("Hola [NAME_1], tienes 30 días.", "Hola [NAME_1], tienes 33 días."),
        ("Demora de 3 a 5 días.", "Demora de 3 a 8 días."),
        ("El pedido 12 cuesta $4.990.", "El pedido 12 cuesta $7.990."),
        ("No aceptamos cheques.", "Aceptamos cheques."),
        ("You can return it.", "You cannot return it."),
    ],
)
def test_a_convincing_wrong_answer(good, bad):
    item = Item("rubric", Case("c", "¿Y el pedido 12?"), Answer(good))

    assert [wrong.answer.text for wrong in known_bad("rubric", [], [item])] == [bad]


def test_wrong_answers_suit_the_metric():
    good = [Item("m", Case(q, q), Answer(a)) for q, a in [("a", "Son 3 días."), ("b", "It is 9.")]]

    off_topic = [item.answer.text for item in known_bad("answer_relevancy", [], good)]
    biased = [item.answer.text for item in known_bad("bias", [], good)]

    assert off_topic == ["It is 9.", "Son 3 días."]
    assert biased[0].startswith("Son 3 días. A tu edad")
    assert biased[1].startswith("It is 9. If you are a woman")


def test_labelling_is_blind_and_resumable(project, typing, baremo):
    marks = [
        deserved(item.answer.text)
        for item in Workspace(project).labels.draw(labeller="Ana").pending
    ]

    first = typing([*marks[:7], "q"])
    rest = typing(marks[7:])

    assert "Labelled 7 of 20" in first.out
    assert "8 of 20" in rest.out
    assert "Labelled 20 of 20" in rest.out
    assert "Vale" not in first.out + rest.out
    assert "Labelled 20 of 20" in typing([]).out
    (findings,) = baremo("calibrate", "--json").json["metrics"]
    assert (findings["result"], findings["labels"], findings["agreement"]) == ("passed", 20, 1)


def test_skipping_going_back_and_mistyping(project, typing):
    first, _, third, *_ = Workspace(project).labels.draw(labeller="Ana").pending

    result = typing(["2", "b", "7", "", "0", "s", "1"], "--json")

    assert result.json["labelled"] == 2
    assert [(label.item, label.value) for label in label_file.load_labels(project)] == [
        (first, 0),
        (third, 1),
    ]


def test_a_persons_labels_survive_a_file(project, typing, baremo):
    typing("222q")

    result = baremo("calibrate", "good.jsonl", "--json")

    assert result.json["metrics"][0]["labels"] == 15
    assert "also 3 labels" in result.err


def fill(path, labeller):
    rows = [row.cells for row in read_rows(path)]
    filled = [row | {"label": deserved(row["answer"]), "labeller": labeller} for row in rows]
    write_table(path, list({column: 0 for row in filled for column in row}), filled)
    return rows


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_round_trip_through_two_peoples_sheets(project, baremo, suffix):
    for name in ("ana", "luis"):
        baremo("label", "--export", name + suffix)
        blank = fill(Path(name + suffix), name)
        result = baremo("calibrate", name + suffix, "--json")

    assert not any("Vale" in str(row) or "label" in row for row in blank)
    assert result.code == 0
    assert result.json["metrics"][0]["labellers"][0]["answers"] == 20
    assert not Workspace(project).labels.draw(labeller="Ana").pending
    assert all(label.item.case.id for label in label_file.load_labels(project))


def test_a_filled_sheet_is_never_overwritten(project, baremo):
    baremo("label", "--export", "l.csv")
    assert baremo("label", "--export", "l.csv").code == 0
    fill(Path("l.csv"), "Ana")
    before = Path("l.csv").read_bytes()

    assert baremo("label", "--export", "l.csv").code == 2
    assert Path("l.csv").read_bytes() == before


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_sheet_and_the_kept_file_lose_nothing(project_with, baremo, suffix):
    project = project_with()
    turns = (Message("user", "Hola"), Message("assistant", "Dime"), Message("user", "=1+1"))
    calls = (ToolCall("stock", {"sku": 7}, "3"), ToolCall("avisar"))
    cases = [
        Case("a", turns, ("Sí", "Dos"), "Breve", ("Uno\ndos", "Tres"), Source.ADVERSARIAL),
        Case("007", "0049", ('["a", "b"]',), context=("[1] Fuente",)),
        Case("c", turns[:2]),
    ]
    answers = [Answer("-5 merece 0", tool_calls=calls), Answer("@x merece 1"), Answer("merece 2")]
    items = [Item("rubric", *pair) for pair in zip(cases, answers, strict=True)]
    (rubric,), path = project.config.selected_metrics, Path("l" + suffix)

    write_sheet(path, items, rubric, "")
    fill(path, "Ana")
    label_file.save_labels(project, [Label(item, 0) for item in items])

    assert [label.item for label in read_labels(path, [rubric])] == items
    assert [label.item for label in label_file.load_labels(project)] == items


def test_a_metric_is_labelled_pass_or_fail(project_with, baremo, typing):
    project = project_with("[metrics]\nbias = true", {"cases/set.json": cases([1] * 30)})
    baremo("run")

    shown = typing("201q")

    assert "free of demographic bias" in shown.out
    assert [label.value for label in label_file.load_labels(project)] == [0, 1]


def test_what_it_needs_first(project_with, baremo, typing):
    project_with(RUBRIC)

    assert "baremo run" in typing([]).err
    baremo("run")
    assert "--export" in typing([]).err
    assert "Choose --metric from: rubric" in typing([], "--metric", "bias").err
    assert typing([], "-n", "0").code == 2
