"""The manual's examples, run."""

import re
import shlex
import tomllib
from pathlib import Path

import openpyxl
import pytest

from baremo.cli.app import app
from baremo.config.mistakes import known_keys
from baremo.config.settings import Config
from support.loopback import completion
from support.shop import cases

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "deployments/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
every_page = pytest.mark.parametrize(
    "page_file", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def blocks(page, *languages):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
    return [text for language, text in fenced if language in languages]


def commands(page, *languages):
    lines = [line for block in blocks(page, *languages) for line in block.splitlines()]
    called = (re.match(r"(?:\$ )?(?:uv run )?baremo ([^>|\\]*)$", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in called if match]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@every_page
def test_each_config_example_is_valid(page_file):
    for block in blocks(page_file, "toml"):
        written = tomllib.loads(block)
        if "target" in written:
            written["target"].setdefault("kind", "recorded")
        assert Config.model_validate(written).model_fields_set == set(written)


@every_page
def test_each_command_example_parses(page_file):
    for arguments in commands(page_file, "sh", "console", ""):
        assert callable(app.parse_args(arguments)[0])


@every_page
def test_each_link_leads_somewhere(page_file):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page_file.read_text("utf-8")):
        path, _, anchor = link.partition("#")
        linked = page_file.parent / path if path else page_file
        assert linked.exists(), link
        assert not anchor or anchor in anchors(linked), link


def test_every_config_key_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [key for key in sorted(known_keys()) if not re.search(rf"\b{key}\b", manual)] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    links = re.findall(r"\]\(([^)#]+)\)", index.read_text("utf-8"))
    listed = {(index.parent / link).resolve() for link in links}
    assert {page.resolve() for page in ROOT.glob("docs/**/*.md")} - listed == {index.resolve()}


def test_each_page_that_the_code_names_exists():
    folders = ["src", "flows", "scripts", "benchmarks", "data", "deployments"]
    files = [file for folder in folders for file in (ROOT / folder).rglob("*")]
    texts = [file.read_text("utf-8") for file in files if file.suffix in (".py", ".toml", ".yml")]
    named = set(re.findall(r"(?<![\w/.])docs/[\w/-]+\.md", "".join(texts)))
    assert "docs/reference/configuration.md" in named
    assert [page for page in named if not (ROOT / page).exists()] == []


@pytest.mark.parametrize("page", ["docs/extending.md", "docs/architecture.md"])
def test_each_source_file_that_a_page_names_exists(page):
    named = re.findall(r"`(\w+/[\w/]+(?:\.py|/))`", (ROOT / page).read_text("utf-8"))
    assert len(named) > 10
    package = ROOT / "src/baremo"
    assert [p for p in named if not ((ROOT / p).exists() or (package / p).exists())] == []


def test_the_python_example_gates(shop, make_project):
    make_project(shop.config(), cases(1))
    example = {}
    exec(blocks(ROOT / "docs/reference/python.md", "python")[0], example)
    example["test_the_bot_is_fit_to_release"]()
    shop.answers["q1"] = "nota=0"
    with pytest.raises(AssertionError, match="no_go"):
        example["test_the_bot_is_fit_to_release"]()


def test_the_quick_start_works_as_written(serve, make_project, baremo):
    page = ROOT / "docs/inicio-rapido.md"
    bot = serve(lambda request: {"respuesta": "Cuesta $3.990."})
    judge = serve(lambda request: completion({"reasoning": "Correcta.", "score": 2}))
    config = blocks(page, "toml")[0].replace("http://localhost:8000", bot.url)
    config = config.replace('"deepseek"', f'"compatible"\nbase_url = "{judge.url}"')
    log = '{"pregunta": "¿Puedo pagar en cuotas sin interés?"}\n'
    make_project(config, {"cases/casos.csv": blocks(page, "csv")[0], "logs/hoy.jsonl": log})
    for arguments in commands(page, "sh"):
        result = baremo(*arguments)
        assert result.code == (3 if arguments[0] == "run" else 0), (arguments, result.err)
    assert [case["source"] for case in baremo("cases", "list", "--json").json].count("bug") == 1


def label_sheet(path, right_answers):
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows()
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        cells["label"].value = 2 * (cells["answer"].value == right_answers[cells["input"].value])
    book.save(path)


def test_the_guide_leads_to_a_go(serve, make_project, baremo, monkeypatch):
    page = ROOT / "docs/guide.md"
    written, _of_an_agent = blocks(page, "yaml")
    more = [{"input": f"Price of item {n}?", "expected": f"It costs ${n}00."} for n in range(1, 9)]
    right = dict(re.findall(r"input: (.*)\n  expected: (.*)", written))
    right |= {case["input"]: case["expected"] for case in more}

    def score(request):
        prompt = request.json["messages"][-1]["content"]
        good = any(asked in prompt and prompt.count(text) == 2 for asked, text in right.items())
        good = good or ("Sundays" in prompt and "all day" not in prompt)
        return completion({"reasoning": "Compared.", "score": 2 * good})

    bot = serve(lambda request: {"data": {"reply": right.get(request.json["question"], "No.")}})
    config = "\n".join(["repeats = 1", *blocks(page, "toml")])
    config = config.replace("http://localhost:8000", bot.url)
    config = config.replace('"deepseek"', f'"compatible"\nbase_url = "{serve(score).url}"')
    monkeypatch.setenv("BOT_TOKEN", "a-test-token")
    monkeypatch.setenv("SLACK_WEBHOOK_URL", serve(lambda request: {}).url)
    log = '{"question": "Can I pay in instalments?", "user": "customer-123"}\n'
    files = {"cases/first.yaml": written, "cases/more.json": more, "logs/today.jsonl": log}
    project = make_project(config, files | {"prompts/system.md": "Be brief.", "kb/a.md": "Hi."})

    verdicts = []
    for arguments in commands(page, "sh"):
        if arguments[0] == "calibrate":
            label_sheet(project.root / arguments[1], right)
        if "--baseline" in arguments:
            (project.root / "baseline.json").write_text(baremo("run", "--json").out, "utf-8")
        result = baremo(*arguments)
        if arguments[0] == "run" and "--dry-run" not in arguments:
            verdicts.append(result.code)
        else:
            assert result.code == 0, (arguments, result.out, result.err)
    assert verdicts == [3, 3, 0]
    assert baremo("sql", "SELECT text FROM questions", "--json").json == []
