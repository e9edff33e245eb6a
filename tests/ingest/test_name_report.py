import io
import tomllib

import pytest

from support.logs import asked, chat, jsonl
from support.names import WITH_MODEL, take_for_names

LOG = jsonl(
    *[chat("cuanto cobran de mantencion", "Hola Yasna, son $4.990.")] * 3,
    chat("la Mantención, rut 12.345.678-5"),
    *[chat("quiero el zumbaplan")] * 2,
    chat("soy Yasna y quiero mi saldo"),
    chat("Juan Pérez"),
    chat("¿Abren hoy?"),
)


@pytest.fixture
def project(make_project, monkeypatch):
    take_for_names(monkeypatch, "mantenci[oó]n", "zumbaplan", "Yasna", "Juan Pérez")
    return make_project(f'{WITH_MODEL}allow = ["Té Pudú"]', {"logs/a.jsonl": LOG})


def test_it_lists_the_commonest_first_and_stores_nothing(project, baremo):
    report = baremo("anonymize", "--report", "logs", "--json").json
    listed = [(name["value"], name["times"], name["is_person"]) for name in report["names"]]
    assert listed == [
        ("mantencion", 4, False),
        ("Yasna", 2, True),
        ("zumbaplan", 2, False),
        ("Juan Pérez", 1, True),
    ]
    assert (report["questions"], report["distinct"], report["changed"]) == (9, 6, 5)
    assert len(baremo("anonymize", "--report", "logs", "-n", 1, "--json").json["names"]) == 1
    assert not project.store_folder.exists()


def test_its_line_allows_the_words_and_no_person(project, baremo):
    said = baremo("anonymize", "--report", "logs/a.jsonl").out
    (line,) = [line for line in said.splitlines() if line.startswith("allow")]
    assert tomllib.loads(line) == {"allow": ["Té Pudú", "mantencion", "zumbaplan"]}
    (project.root / "baremo.toml").write_text(WITH_MODEL + line, "utf-8")
    again = baremo("anonymize", "--report", "logs", "--json").json
    assert [name["value"] for name in again["names"]] == ["Yasna", "Juan Pérez"]


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("a.txt", "mi zumbaplan, rut 12.345.678-5\n\n[hola]\n", []),
        ("a.csv", "fecha;pregunta\n1/2/2026;mi zumbaplan, rut 12.345.678-5\n", []),
        ("a.jsonl", '{"x": {"y": "mi zumbaplan, rut 12.345.678-5"}}\n', ["--field", "x.y"]),
        ("-", "mi zumbaplan, rut 12.345.678-5\n", []),
        ("-", asked("mi zumbaplan, rut 12.345.678-5").decode(), []),
    ],
)
def test_it_reads_logs_and_plain_lines(project, baremo, monkeypatch, name, content, flags):
    (project.root / name).write_text(content)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    (found,) = baremo("anonymize", "--report", name, *flags, "--json").json["names"]
    assert found["example"] == "mi zumbaplan, rut [RUT]"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--report", "nope.jsonl"], "nope.jsonl cannot be read"),
        (["--report", "logs", "--spans"], "takes no --spans"),
        (["logs/a.jsonl", "-n", 3], "only with --report"),
        (["--report", "logs", "-n", 0], "1 or more"),
        (["--report", "empty/*.csv"], "No question was found"),
    ],
)
def test_a_mistake_is_named(project, baremo, arguments, said):
    result = baremo("anonymize", *arguments)
    assert (result.code, said in result.err) == (2, True)
