import pytest

from baremo.app.runs import identity
from support.loopback import Reply
from support.shop import RUBRIC, cases

TRACKS = """
[target.tracks]
prompt = "prompt.md"
model = "${BOT_MODEL}"
documents = "kb"
tools = "tools.json"
"""
FILES = {"prompt.md": "Sé amable.", "kb/a.md": "Abrimos a las 9.", "tools.json": "[]"}


@pytest.fixture
def project(shop, make_project, monkeypatch):
    monkeypatch.setenv("BOT_MODEL", "uno")
    return make_project(shop.config("repeats = 1", RUBRIC + TRACKS), cases(2) | FILES)


@pytest.mark.parametrize(("answer", "code"), [("nota=2", 0), ("nota=0", 1)])
def test_nothing_changed_repeats_the_verdict_and_exit_code(shop, project, baremo, answer, code):
    shop.answers["q1"] = answer
    first, second = baremo("run", "--if-changed", "--json"), baremo("run", "--if-changed", "--json")
    assert (first.code, second.code, len(shop.bot.requests)) == (code, code, 2)
    assert second.json == first.json | {"reused": True}


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("prompt.md", "amable", "breve"),
        ("kb/a.md", "9", "10"),
        ("kb/b.md", "", "Nuevo."),
        ("tools.json", "[]", "[{}]"),
        ("cases/set.json", '"input": "q2"', '"input": "q2", "critical": true'),
        ("baremo.toml", "[rubric]", "[threshold]\nmean = 1.9\n[rubric]"),
        ("calibration.json", "", "{}"),
    ],
)
def test_any_changed_file_runs_again(shop, project, baremo, file, old, new):
    baremo("run")
    path = project.root / file
    path.write_text(path.read_text("utf-8").replace(old, new) if old else new, "utf-8")
    assert baremo("run", "--if-changed", "--json").json["reused"] is False


def test_a_changed_variable_version_or_baseline_runs_again(shop, project, baremo, monkeypatch):
    first = baremo("run", "--json").json["run_id"]
    monkeypatch.setenv("BOT_MODEL", "dos")
    baremo("run", "--if-changed")
    monkeypatch.setattr(identity, "__version__", "99")
    baremo("run", "--if-changed")
    baremo("run", "--if-changed", "--baseline", first)
    assert len(shop.bot.requests) == 8


def test_inconclusive_is_never_reused(shop, project, baremo):
    shop.answers["q1"] = ["sin nota", "nota=2"]
    assert (baremo("run", "--if-changed").code, baremo("run", "--if-changed").code) == (3, 0)


def test_a_failing_part_since_the_last_go_is_not_passed_over(shop, project, baremo):
    baremo("run")
    shop.answers["q1"] = "nota=0"
    assert baremo("run", "--case", "q1").code == 1
    assert baremo("run", "--if-changed").code == 1


def test_with_nothing_tracked_it_always_runs(shop, make_project, baremo):
    make_project(shop.config("repeats = 1"), cases(2))
    baremo("run", "--if-changed")
    baremo("run", "--if-changed")
    assert len(shop.bot.requests) == 4


def test_a_stopped_run_since_the_last_go_is_not_passed_over(shop, project, baremo):
    baremo("run")
    score, shop.score = shop.score, lambda request: Reply(status=402)
    shop.answers["q1"] = "nota=0"
    assert baremo("run").code == 3
    shop.score = score
    assert baremo("run", "--if-changed").code == 1


def test_a_run_that_erasure_has_emptied_is_not_reused(project, baremo):
    baremo("run")
    baremo("forget", "--older-than", 0)
    again = baremo("run", "--if-changed", "--json").json
    assert (again["reused"], len(again["cases"])) == (False, 2)
