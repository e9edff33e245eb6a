"""The Workspace without the command line, as a flow or a server uses it."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from baremo.app.workspace import Workspace
from baremo.domain.candidates import Candidate
from baremo.domain.cases import Case, Message
from baremo.domain.verdicts import Verdict
from support.shop import cases


def test_opening_one_loads_no_subject_and_no_heavy_library(make_project):
    make_project()
    script = (
        "import sys; from baremo.app.workspace import Workspace;"
        "Workspace.open(); print(*sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    loaded = set(printed.stdout.decode().split())
    assert {name for name in loaded if name.startswith("baremo.app.")} == {"baremo.app.workspace"}
    assert not {"polars", "duckdb", "aiohttp", "baremo.privacy.anonymizer"} & loaded


def test_use_cases_return_data_and_print_nothing(shop, make_project, baremo, capfd):
    shop.answers["q1"] = "nota=0"
    workspace = Workspace(make_project(shop.config("repeats = 1"), cases(2)))
    assert baremo("run").code == 1
    capfd.readouterr()

    decided = workspace.overrules.add(
        "last", case="q1", repeat=1, metric="rubric", score=2, by="Ana", reason="Está bien."
    )
    assert decided.outcome.verdict is Verdict.GO
    assert workspace.history.load("last") == decided
    assert [point.mean for point in workspace.trends.over_time().points] == [2]
    assert workspace.erasure.forget(cases=["q1"]).answers == 1
    assert workspace.sql.select("SELECT case_id FROM answers").rows == [["q2"]]
    assert capfd.readouterr() == ("", "")


def test_people_who_work_at_once_lose_no_label_and_no_decision(shop, make_project, baremo):
    project = make_project(shop.config("repeats = 1"), cases(3))
    baremo("run")
    names = ["Ana", "Luis", "Rosa"]
    proposed = [Candidate(Case(f"de-{name}", f"Pregunta {n}")) for n, name in enumerate(names)]
    Workspace(project).store.candidates.add(proposed)

    def work(name):
        sample = Workspace(project).labels.draw(labeller=name, n=3)
        for item in sample.pending:
            Workspace(project).labels.give(sample, item, 2)
        Workspace(project).cases.accept([f"de-{name}"])
        return sample.size

    with ThreadPoolExecutor(len(names)) as people:
        sizes = list(people.map(work, names))
    workspace = Workspace(project)
    assert [workspace.labels.draw(labeller=name, n=3).labelled for name in names] == sizes
    assert min(sizes) >= 3
    assert (len(workspace.cases.load()), workspace.cases.waiting()) == (6, [])


def test_an_edited_question_replaces_the_users_last_message_and_is_masked(make_project):
    workspace = Workspace(make_project(files=cases(1)))
    talk = (Message("user", "Hola"), Message("assistant", "¿Sí?"), Message("user", "pedido"))
    (candidate,) = workspace.store.candidates.add([Candidate(Case("z", talk), proposed="Va hoy.")])

    decided = workspace.cases.accept_edited(candidate, question="¿Llega a ana@correo.cl mi boleta?")
    (case,) = (case for case in workspace.cases.load() if case.id == "z")
    assert decided.accepted == ("z",)
    assert case.input == (*talk[:2], Message("user", "¿Llega a [EMAIL_1] mi boleta?"))
    assert case.expected == ("Va hoy.",)


def test_opening_finishes_an_erasure_before_a_typed_bug_is_drafted(
    make_project, baremo, monkeypatch
):
    def crash(*arguments):
        raise KeyboardInterrupt

    make_project(files=cases(1))
    with monkeypatch.context() as patch:
        patch.setattr("baremo.store.scrub.scrub", crash)
        assert baremo("forget", "--user", "u1").code == 130
    added = baremo("bug", "--input", "¿Abren hoy?", "--check", "contains: sí", "--json")
    assert "Finished an erasure" in added.err
    assert [bug["change"] for bug in added.json["bugs"]] == ["added"]
