"""Retrieval from the target's reply to the store and the reports."""

import csv
import json
import sys

import pytest

from baremo.domain.answers import Answer, CheckResult, Score, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.metrics import Metric
from baremo.reports.markdown import markdown
from baremo.verdict.retrieval import of_run
from support.loopback import Reply
from support.runs import make_run, stored

METRICS = "[metrics]\nretrieval_recall = true\nretrieval_precision = true\n"
# Each case's expected sources, what is retrieved for it, and the answer, which must say "sí".
STORY = {
    "bien": (["a.md", 12], [12.0, "a.md", "x.md", "a.md"], "sí"),
    "nunca": (["a.md", "Guía, 2.pdf"], ["a.md", "docs/guia-2.pdf"], "no"),
    "vacio": (["a.md"], [], "sí"),
    "mal": (["<b>a</b>.md"], ["<b>a</b>.md"], "no"),
    "ruido": (["a.md"], ["x", "y", "a.md"], "sí"),
    "ciego": (["a.md"], None, "no"),
    "libre": ([], ["a.md"], "no"),
}
FAULTS = {
    "nunca": "never_retrieved",
    "vacio": "never_retrieved",
    "mal": "misused",
    "ruido": "low_precision",
    "ciego": "unknown",
}


@pytest.fixture
def rag(make_project, serve):
    """rag(story, config) makes a project whose http target answers as the story says."""

    def make(story, config=METRICS, *, top="", path="docs.*.id", cases=None):
        def handle(request):
            _, ids, answer = story[request.json["q"]]
            docs = {} if ids is None else {"docs": [{"id": one, "text": "t"} for one in ids]}
            return {"answer": answer, **docs}

        server = serve(handle)
        target = f"""repeats = 1\n{top}\n[target]\nkind = "http"\nurl = "{server.url}"
            body = {{ q = "{{input}}", s = "{{session_id}}" }}\n"""
        cases = cases or [
            {"id": name, "input": name, "expected_sources": expected, "contains": "sí"}
            for name, (expected, _, _) in story.items()
        ]
        sources = f'sources = "{path}"\n' if path else ""
        make_project(target + sources + config, {"cases/set.json": cases})
        return server

    return make


def scores(run):
    return {case["id"]: tuple(case["metrics"].values()) for case in run["cases"]}


def faults(run):
    return {case["id"]: case["retrieval"]["fault"] for case in run["cases"] if case["retrieval"]}


def test_each_report_tells_a_missed_document_from_a_misused_one(rag, baremo, tmp_path):
    rag(STORY)
    run = baremo("run", "--json", "--markdown", "a.md", "--junit", "a.xml").json
    assert scores(run) == {
        "bien": (1, pytest.approx(2 / 3)),
        "nunca": (0.5, 0.5),
        "vacio": (0, 0),
        "mal": (1, 1),
        "ruido": (1, pytest.approx(1 / 3)),
        "ciego": (None, None),
        "libre": (None, None),
    }
    assert run["cases"][0]["answers"][0]["answer"]["sources"] == ["12", "a.md", "x.md"]
    assert faults(run) == FAULTS
    assert run["retrieval"] == {
        "never_retrieved": 2,
        "misused": 1,
        "low_precision": 1,
        "unknown": 1,
    }
    rows = baremo("sql", "retrieval_failures", "--json").json
    assert {row["case_id"]: row["fault"] for row in rows} == FAULTS
    baremo("report", "--export", "a.csv")
    folder = tmp_path / "project"
    with (folder / "a.csv").open(encoding="utf-8-sig") as file:
        sheet = {row["case_id"]: row for row in csv.DictReader(file)}
    assert {name: row["retrieval"] for name, row in sheet.items() if row["retrieval"]} == FAULTS
    assert [sheet[name]["retrieved_sources"] for name in ("vacio", "ciego")] == ["[]", ""]
    terminal = " ".join(baremo("run").out.split())
    comment, junit = ((folder / name).read_text("utf-8") for name in ("a.md", "a.xml"))
    for text in (terminal, comment, junit):
        assert 'Never retrieved: "Guía, 2.pdf". It retrieved "a.md", "docs/guia-2.pdf".' in text
        assert 'If "docs/guia-2.pdf" is "Guía, 2.pdf"' in text
        assert "Retrieved and misused" in text
    for text in (terminal, comment):
        assert "never retrieved (2), retrieved and misused (1)" in text


def test_the_page_explains_failures_without_the_metrics_too(rag, baremo, tmp_path):
    rag(STORY, "", top='language = "es"')
    result = baremo("run", "--html", "a.html")
    assert result.err.count("'expected_sources' decides no case") == 1
    page = (tmp_path / "project/a.html").read_text("utf-8")
    for fault in ("Nunca recuperado", "Recuperado y mal usado", "Recuperación desconocida"):
        assert f"<dt>{fault}</dt><dd>1 caso</dd>" in page
    assert "tuvo todo lo que el caso espera" in page
    assert "<b>a</b>" not in page


def test_a_low_rubric_is_misuse_and_slowness_is_not(make_project, baremo):
    def scored(mark, sources=("a.md",), checks=()):
        scores = {"rubric": Score(mark, ""), "retrieval_recall": Score(len(sources), "")}
        return ScoredAnswer("", 0, Answer("x", sources=sources), checks, scores)

    answers = {
        "bajo": [scored(1), scored(1), scored(2)],
        "lento": [scored(0, checks=(CheckResult("max_seconds", False),))],
        "mixto": [scored(0, ()), scored(0), scored(0)],
        "bien": [scored(2)] * 9 + [scored(1)],
    }
    metrics = (Metric("rubric", 1.6), Metric("retrieval_recall", 0.8, by_code=True))
    cases = [Case(name, name, expected_sources=("a.md",)) for name in answers]
    run = make_run(answers, cases=cases, metrics=metrics)
    stored(make_project(), run)
    assert {name: found.fault for name, found in of_run(run).items()} == {
        "bajo": "misused",
        "mixto": "misused",
    }
    assert markdown(run, None, "en").count("In 2 of 3 repeats: Retrieved and misused") == 2
    rows = baremo("sql", "retrieval_failures", "--json").json
    assert [(row["case_id"], row["fault"]) for row in rows] == [
        *[("bajo", "misused")] * 2,
        ("mixto", "never_retrieved"),
        *[("mixto", "misused")] * 2,
    ]


def test_a_wrong_path_never_passes_and_check_live_gives_the_right_one(rag, baremo):
    story = {"bien": STORY["bien"]}
    rag(story, path="docs.*.doc_id")
    assert baremo("run", "--json").json["verdict"] == "inconclusive"
    live = baremo("check", "--live", "--json").json["live"]
    assert live["sources"] is None
    assert any('the likely path is sources = "docs.*.id"' in note for note in live["advice"])
    rag(story)
    assert "x.md" in baremo("check", "--live").out


def test_what_cannot_be_scored_is_refused_before_any_call(rag, make_project, baremo):
    for story, path, message in [
        (STORY, "", 'sources = "docs.*.id"'),
        ({"libre": STORY["libre"]}, "docs.*.id", "none has `expected_sources`"),
    ]:
        server = rag(story, path=path)
        result = baremo("run")
        assert (result.code, server.requests) == (2, [])
        assert message in " ".join(result.err.split())
    case = {"input": "a", "answer": "b", "expected_sources": "a.md"}
    make_project('[target]\nkind = "recorded"\n' + METRICS, {"cases/set.json": [case]})
    assert "it has no `retrieved_sources`" in " ".join(baremo("run").err.split())
    make_project('[target]\nkind = "recorded"', {"cases/set.json": [case | {"contains": "b"}]})
    assert baremo("run").code == 0
    make_project('[target]\nkind = "recorded"\n' + METRICS)
    assert "that run has none" in " ".join(baremo("rescore", "last").err.split())


def test_streams_programs_and_recordings_give_their_ids(make_project, serve, baremo):
    events = [{"type": "sources", "ids": [1]}, {"token": "sí", "ids": None}, {"ids": [2, 1]}]
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
    server = serve(lambda _: Reply(body, headers={"Content-Type": "text/event-stream"}))
    bot = """
        import json
        def ask(q):
            return {"answer": "sí", "ids": (1, 2)}
        print(json.dumps(ask("")))
    """
    case = {"user_input": "a", "response": "sí", "reference_context_ids": [2, 3]}
    files = {"bot.py": bot, "cases/set.json": [case | {"retrieved_context_ids": ["1", "2"]}]}
    for target in (
        f'kind = "http"\nurl = "{server.url}"\nbody = {{ q = "{{input}}" }}\nsources = "ids"',
        'kind = "python"\ncallable = "bot.py:ask"\nsources = "ids"',
        f'kind = "command"\ncommand = [{json.dumps(sys.executable)}, "bot.py"]\nsources = "ids"',
        'kind = "recorded"',
    ):
        make_project(f"repeats = 1\n[target]\n{target}\n{METRICS}", files)
        (result,) = baremo("run", "--json").json["cases"]
        assert result["answers"][0]["answer"]["sources"] == ["1", "2"], target
        assert tuple(result["metrics"].values()) == (0.5, 0.5)


def test_a_conversation_keeps_the_ids_of_each_reply(rag, baremo):
    def conversation(*said):
        return [{"role": "user", "content": text} for text in said]

    cases = [
        {"id": name, "input": conversation("vacio", "ruido", name), "contains": "nada"}
        | {"expected_sources": ["a.md", "y"]}
        for name in ("libre", "ciego")
    ]
    rag(STORY, cases=cases)
    run = baremo("run", "--json").json
    assert scores(run) == {"libre": (1, pytest.approx(2 / 3)), "ciego": (None, None)}
    rows = baremo("sql", "FROM retrievals WHERE case_id = 'libre' ORDER BY turn", "--json").json
    assert [(row["turn"], row["sources"]) for row in rows] == [
        (2, []),
        (4, ["x", "y", "a.md"]),
        (6, ["a.md"]),
    ]
    rows = baremo("sql", "retrieval_failures", "--json").json
    assert {row["case_id"]: row["fault"] for row in rows} == faults(run)
    assert faults(run) == {"libre": "misused", "ciego": "unknown"}
    assert baremo("rescore", "last", "--json").json["cases"] == run["cases"]


def test_masked_ids_stay_apart_and_score_the_same_ever_after(rag, baremo, tmp_path):
    story = {
        "fono": ([912345678], [56912345678, "+56912345678"], "sí"),
        "ambos": ([912345678, 56912345678], [56912345678, 987654321], "sí"),
        "nombre": (["cv_Juan_Pérez.pdf"], ["cv_juan_perez.pdf", "cv_Juan_Pérez.pdf"], "sí"),
        "aparte": (["ficha 44556677"], ["ficha 44556677"], "sí, su RUT es 4.455.667-7"),
        "relleno": (["fichas/[EMAIL_1]"], ["fichas/persona1@example.com"], "sí"),
        "falta": (["a.md"], None, "sí"),
    }
    rag(story)
    run = baremo("run", "--json").json
    expected = {"fono": (0, 0), "ambos": (0.5, 0.5), "nombre": (1, 0.5), "falta": (None, None)}
    assert scores(run) == expected | {"aparte": (1, 1), "relleno": (1, 1)}
    assert faults(run) == {"fono": "never_retrieved", "ambos": "never_retrieved"}
    written = json.dumps([run, baremo("sql", "retrievals", "--json").json], ensure_ascii=False)
    assert not any(raw in written.lower() for raw in ("912345678", "987654321", "juan", "perez"))
    for command in (("run", "--resume"), ("rescore", "last"), ("rescore", "last")):
        again = baremo(*command, "--json").json
        assert (scores(again), faults(again)) == (scores(run), faults(run)), command

    (tmp_path / "run.json").write_text(json.dumps(run))
    (tmp_path / "project/.baremo").rename(tmp_path / "old")
    assert baremo("import", tmp_path / "run.json").code == 0
    assert baremo("rescore", "last", "--json").json["cases"] == run["cases"]
    assert baremo("forget", "--case", "fono").code == 0
    kept = baremo("sql", "SELECT case_id FROM raw.retrievals", "--json").json
    assert {row["case_id"] for row in kept} == {"ambos", "nombre", "aparte", "relleno"}
