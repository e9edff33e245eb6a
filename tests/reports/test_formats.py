import re
from dataclasses import replace
from xml.etree import ElementTree

import openpyxl
import pytest
from markdown_it import MarkdownIt

from baremo.app.workspace import Workspace
from baremo.domain.answers import Answer, Score, ScoredAnswer, Turn
from baremo.domain.cases import Case
from baremo.domain.metrics import Metric
from baremo.domain.text import one_line, printable
from baremo.domain.verdicts import Outcome, ReasonKind
from baremo.formats.read import read_rows
from baremo.history.compare import compare
from baremo.reports.figures import figures
from baremo.reports.junit import junit
from baremo.reports.markdown import escape, markdown
from baremo.reports.words import Words, phrases
from baremo.verdict import reasons
from support.hostile import TEXT, hostile_runs
from support.runs import make_run, steady, stored
from support.shop import cases

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def outcomes(run):
    suite = ElementTree.fromstring(junit(run).encode()).find("testsuite")
    tests = {test.get("name"): [part.tag for part in test] for test in suite.iter("testcase")}
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        assert int(suite.get(total)) == sum(tag in tags for tags in tests.values())
    assert int(suite.get("tests")) == len(tests)
    return {name: tags[0] for name, tags in tests.items() if tags and tags[0] != "system-out"}


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        (steady() | {"x": [0]}, {"x": "skipped"}),
        ({"ok": [2], "x": [0]}, {"verdict": "failure", "x": "failure"}),
        ({"ok": [2], "x": [None]}, {"verdict": "error", "x": "error"}),
    ],
    ids=["go", "no-go", "inconclusive"],
)
def test_junit_fails_exactly_when_the_run_does(scores, expected):
    assert outcomes(make_run(scores)) == expected


def test_junit_holds_hostile_text_as_text():
    written = junit(hostile_runs()[1])
    failure = ElementTree.fromstring(written.encode()).findall(".//failure")[1]
    assert printable(TEXT)[:-20] in failure.text
    assert "[[ATTACHMENT" not in written


def test_markdown_holds_hostile_text_as_text():
    before, after = hostile_runs()
    comment = markdown(after, compare(before, after), "en")
    page = GITHUB.render(comment)
    own = "h2 h3 ul li p table thead tbody tr th td strong sub pre code"
    assert set(re.findall(r"<([!\w]+)", page)) == set(own.split())
    assert page.count("<code") == 1
    outside_the_diff = re.sub(r"(?s)<pre>.*</pre>", "", page)
    assert not re.search(r"@team|#1|https://", outside_the_diff)
    assert printable(comment) == comment


def test_a_hostile_conversation_is_text_in_markdown_and_junit():
    before, after = hostile_runs(conversation=True)
    page = GITHUB.render(markdown(after, compare(before, after), "es"))
    own = "h2 h3 ul li p table thead tbody tr th td strong sub pre code br"
    assert set(re.findall(r"<([!\w]+)", page)) == set(own.split())
    speakers = re.findall(r"<strong>(\w+):</strong>", page)
    assert speakers == ["Usuario", "Herramienta", "Bot"] * 2
    failure = ElementTree.fromstring(junit(after).encode()).findall(".//failure")[1]
    assert failure.text.count(f"  Bot: {printable(TEXT)[:-20]}") == 2


def test_markdown_fits_a_comment_with_conversations_of_any_length():
    talk = Answer("").with_turns([Turn("user", "&" * 900), Turn("assistant", "&" * 900)] * 40)
    scored = ScoredAnswer("", 0, talk, scores={"rubric": Score(0, "&" * 900)})
    asked = [Case(f"c{n}", "&" * 900) for n in range(12)]
    comment = markdown(make_run({case.id: [scored] for case in asked}, cases=asked), None, "en")
    assert len(comment) < 50_000 and "and 73 more" in comment


@pytest.mark.parametrize(
    "text", [TEXT, "_a_ b_c __d__ ~~e~~ $f$ \\* &lt;", "1. a", "# a", "- a", "---"]
)
def test_inert_text_renders_as_it_was_written(text):
    _, _, _, line, *_ = GITHUB.parse(f"- {escape(text, 500)}")
    assert {token.type for token in line.children} == {"text"}
    shown = "".join(token.content for token in line.children)
    assert shown.replace("\u200b", "") == one_line(text, 500)


def test_markdown_fits_a_comment_at_any_size():
    long = ScoredAnswer("", 0, Answer("<" * 9_000), scores={"rubric": Score(0, "&" * 9_000)})
    asked = [Case(f"{n}{'*' * 200}", "|" * 9_000) for n in range(300)]
    before = make_run({case.id: [2] for case in asked}, cases=asked)
    after = make_run({case.id: [long] for case in asked}, 1, cases=asked)
    comment = markdown(after, compare(before, after), "es")
    assert len(comment) < 30_000
    assert "y 290 más" in comment


def test_a_value_under_its_threshold_never_reads_as_equal_to_it():
    run = make_run({"a": [2] * 299 + [1] * 201})
    assert (figures(run)[0].shown(Words("es")), figures(run)[0].met) == ("1,598", False)


def test_spanish_has_every_phrase_with_the_same_facts():
    def facts(phrase):
        if isinstance(phrase, dict):
            return set(phrase)
        return set(re.findall(r"{(\w+)}", "".join(phrase)))

    english, spanish = phrases("en"), dict(phrases("es"))
    assert set(spanish.pop("reason")) == set(ReasonKind)
    assert {k: facts(v) for k, v in english.items()} == {k: facts(v) for k, v in spanish.items()}


def test_reasons_are_said_in_spanish():
    (low,) = make_run({"a": [1]}).outcome.reasons
    say = Words("es")
    assert say.reason(low) == "El promedio en la rúbrica no pasa de 1,00, bajo su umbral de 1,60."
    assert say.reason(reasons.missing(1)) == "El veredicto depende de un puntaje faltante."
    assert "Rúbrica, tono" in say.reason(reasons.uncalibrated({"rubric": "a", "tono": "b"}))


def test_an_export_has_a_row_for_each_answer_and_no_formula(make_project, baremo):
    project = make_project()
    stored(project, hostile_runs()[1])
    for name in ("run.csv", "run.xlsx"):
        assert baremo("report", "--export", name).code == 0
        rows = [row.cells for row in read_rows(project.root / name)]
        assert [row["repeat"] for row in rows] == list("12345")
        assert (rows[0]["answer"], rows[0]["rubric_score"]) == (printable(TEXT), "0")
    sheet = openpyxl.load_workbook(project.root / "run.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} <= {"s", "n"}
    assert '"=1+1' not in (project.root / "run.csv").read_text("utf-8").replace('""', "")
    assert not (project.root / "baremo-report.html").exists()


def test_a_branch_is_set_against_the_main_one(make_project, baremo):
    project = make_project()
    runs = [make_run(steady(), n, branch=b) for n, b in enumerate(["main", "idea", "idea", "main"])]
    stored(project, *runs)
    baremo("report", runs[2].run_id, "--markdown", "pr.md")
    assert f"Since run {runs[0].run_id}" in (project.root / "pr.md").read_text("utf-8")


CHECKED = ScoredAnswer("", 0, Answer("Sí"), hostile_runs()[1].answers[0].checks)
STOPPED = Outcome(None, (reasons.stopped("No credit."),))


@pytest.mark.parametrize(
    "run",
    [
        make_run({"a": [None]}, 2),
        make_run({"a": [2]}, 2, partial=True),
        make_run({"a": [0.5]}, 2, metrics=(Metric("g_eval", 0.7),)),
        make_run({"a": [0.5], "b": [None]}, 2, metrics=(Metric("tono", 0.7),)),
        make_run({"a": [CHECKED]}, 2, metrics=()),
        replace(make_run({"a": [2]}, 2), cases=(), answers=(), outcome=STOPPED),
    ],
    ids=["all missing", "partial", "g-eval", "custom metric", "checks alone", "stopped"],
)
@pytest.mark.parametrize("language", ["en", "es"])
def test_every_kind_of_run_has_every_report(make_project, run, language):
    project = make_project(f'language = "{language}"')
    stored(project, make_run({"a": [2]}), *[run] * bool(run.cases))
    files = {name: project.root / name for name in ("junit", "markdown", "html")}
    Workspace(project).reports.write(run, **files)
    label = Words(language).verdict(run.outcome.verdict)
    assert f"<h1>{label}</h1>" in files["html"].read_text("utf-8")
    assert f" {label}: tienda" in files["markdown"].read_text("utf-8")
    assert "verdict" in outcomes(run)


def test_the_page_shows_calibration_and_coverage(make_project, baremo, shop):
    labels = "input,answer,label\n" + "".join(f"q{n},nota={n % 3},{n % 3}\n" for n in range(30))
    files = {"labels.csv": labels, "log.csv": "question\n¿Cuánto demora el despacho?\n"}
    project = make_project(shop.config(), cases(2) | files)

    def page():
        assert baremo("run", "--html", "run.html").code == 0
        return " ".join(
            re.sub("<.*?>", " ", (project.root / "run.html").read_text("utf-8")).split()
        )

    assert re.search("Rubric not calibrated .* it has never been calibrated", page())
    assert [baremo("calibrate", "labels.csv").code, baremo("ingest", "log.csv").code] == [0, 0]
    assert re.search("Rubric calibrated 30 100% 1.00 .* 0% of recent traffic", page())


def test_history_outlives_the_erasure_of_every_case(make_project, baremo):
    stored(make_project(), make_run({"a": [2]}), make_run({"a": [0]}, 1))
    assert baremo("forget", "--case", "a").code == 0
    assert [baremo(name).code for name in ("report", "trends", "thresholds")] == [0, 0, 0]
    assert baremo("compare", "--json").json["incomparable"] == ["cases"]


def test_no_run_to_report_on_is_explained(make_project, baremo):
    make_project()
    assert "`baremo run` makes one" in baremo("report").err
