import json
from dataclasses import replace

import pytest

from baremo.domain.answers import Answer, Score, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.metrics import Metric
from baremo.domain.run_json import run_document, to_json
from baremo.store.store import Store
from support.runs import make_run, steady, stored
from support.shop import cases

GOOD, BAD = make_run(steady()), make_run(steady() | {"c03": [0] * 5}, 1)


def written(project, run, name="run.json"):
    (project.root / name).write_bytes(to_json(run_document(run)))
    return name


def test_by_default_the_last_two_whole_runs(make_project, baremo):
    stored(make_project(), GOOD, BAD, make_run(steady(1), 2, partial=True))
    found = baremo("compare", "--json").json
    assert (found["before"]["run_id"], found["after"]["run_id"]) == (GOOD.run_id, BAD.run_id)
    assert (found["changed"], found["difference"], found["regressed"]) == ([], -0.1, True)
    assert found["interval"][0] < -0.1 < found["interval"][1]
    assert (found["cases"][0]["id"], found["cases"][0]["move"]) == ("c03", "broke")


def test_runs_are_named_by_id_start_or_file(make_project, baremo):
    project = make_project()
    stored(project, GOOD, BAD)
    for names in ([GOOD.run_id, "20260303"], [written(project, GOOD)], ["run.json", "last"]):
        assert baremo("compare", *names, "--json").json["regressed"]
    assert not baremo("compare", BAD.run_id, GOOD.run_id, "--json").json["regressed"]


@pytest.mark.parametrize(
    ("names", "message"),
    [([], "1 whole run, too few"), (["nope"], "No run matches"), (["no.json"], "Cannot read")],
)
def test_bad_names_are_explained(make_project, baremo, names, message):
    stored(make_project(), GOOD)
    result = baremo("compare", *names)
    assert (result.code, message in result.err) == (2, True)


def test_the_terminal_shows_text_as_text(make_project, baremo):
    text = "[red]x[/red] \x1b[2J"
    answer = ScoredAnswer("", 0, Answer(text), scores={"rubric": Score(0, text)})
    stored(make_project(), GOOD, make_run(steady() | {"c03": [answer] * 5}, 1))
    out = baremo("compare").out
    assert "[red]x[/red]" in out and "\x1b" not in out
    assert "Regressed beyond noise" in out and "41%" in out


def test_a_real_run_is_gated_by_a_file_and_its_prompt_change_is_shown(make_project, baremo, shop):
    config = shop.config("repeats = 5") + '[target.tracks]\nprompt = "prompt.md"\n'
    project = make_project(config, cases(10) | {"prompt.md": "Sé breve."})
    (project.root / "base.json").write_text(baremo("run", "--json").out, "utf-8")
    (project.root / "prompt.md").write_text("Inventa.", "utf-8")
    shop.answers["q3"] = "nota=0"
    gated = baremo("run", "--baseline", "base.json", "--markdown", "pr.md", "--json")
    assert (gated.code, gated.json["mean"]) == (1, 1.8)
    assert "+Inventa." in (project.root / "pr.md").read_text("utf-8")
    assert baremo("compare", "--json").json["changed"] == ["prompt"]


def test_importing_twice_adds_one_run(make_project, baremo):
    project = make_project()
    name = written(project, replace(BAD, branch="main", inputs="abc"))
    assert [baremo("import", name, "--json").json["runs"][0]["added"] for _ in "12"] == [
        True,
        False,
    ]
    assert Store(project.store_folder).runs.load("last") == replace(BAD, branch="main")


def test_an_imported_run_is_masked_again(make_project, baremo):
    project, said = make_project(), "Escribe a ana.rojas@correo.cl"
    answer = ScoredAnswer("", 0, Answer(said, (said,)), scores={"rubric": Score(2, said)})
    run = make_run({"a": [answer]}, cases=[Case("a", said)], tracked={"prompt_texts": {"p": said}})
    run = replace(run, rules=replace(run.rules, metrics=(Metric("rubric", 1.6, criteria=said),)))
    assert baremo("import", written(project, run)).code == 0
    kept = to_json(Store(project.store_folder).runs.load("last")).decode()
    assert (kept.count("[EMAIL_1]"), "correo.cl" in kept) == (6, False)


def test_the_names_of_an_imported_runs_files_are_masked(make_project, baremo):
    project, name = make_project(), "clientes/12.345.678-5.md"
    tracked = {"files": {"prompt": {name: "ab"}}, "prompt_texts": {name: "Hola"}}
    assert baremo("import", written(project, make_run({"a": [2]}, tracked=tracked))).code == 0
    kept = Store(project.store_folder).runs.load("last").fingerprints
    assert list(kept.files["prompt"]) == list(kept.prompt_texts) == ["clientes/[RUT_1].md"]


def test_a_file_that_cannot_be_masked_stops_the_whole_import(make_project, baremo):
    project = make_project()
    refused = written(project, make_run({"ana@correo.cl": [2]}, 1), "refused.json")
    assert baremo("import", written(project, GOOD), refused).code == 2
    assert Store(project.store_folder).runs.ids() == []


def test_an_erased_case_does_not_come_back_by_import(make_project, baremo):
    project = make_project()
    store = stored(project, GOOD)
    assert baremo("forget", "--case", "c03").code == 0
    assert baremo("import", written(project, BAD), "--json").json["runs"][0]["erased_cases"] == 1
    assert "c03" not in {case.id for case in store.runs.load(BAD.run_id).cases}


@pytest.mark.parametrize(
    "alter",
    [
        lambda run: run.update(verdict="no_go"),
        lambda run: run.update(mean=2),
        lambda run: run.update(run_id="../x"),
        lambda run: run.update(cases=[]),
        lambda run: run["cases"][0]["answers"][0]["scores"]["rubric"].update(value=1e300),
        lambda run: run["cases"][0]["answers"][0].update(scores={}, repeat=2**63),
        lambda run: run["rules"]["metrics"][0].update(threshold=1e300),
        lambda run: run.clear(),
    ],
)
def test_one_altered_file_stops_the_whole_import(make_project, baremo, alter):
    project = make_project()
    document = json.loads(to_json(run_document(BAD)))
    alter(document)
    (project.root / "bad.json").write_text(json.dumps(document), "utf-8")
    result = baremo("import", written(project, GOOD), "bad.json")
    assert (result.code, "bad.json" in result.err) == (2, True)
    assert Store(project.store_folder).runs.ids() == []
