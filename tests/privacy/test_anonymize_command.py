import json
import re
import subprocess
import sys

import pytest


def test_text_is_masked_line_for_line(make_project, baremo):
    make_project(files={"chat.txt": "rut 12.345.678-5\r\n\r\nuno\u2028dos $1.250.000".encode()})
    assert baremo("anonymize", "chat.txt").out == "rut [RUT_1]\n\nuno\u2028dos $1.250.000\n"
    assert baremo("anonymize", "chat.txt", "--json").json[:2] == ["rut [RUT_1]", ""]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_what_windows_saves_is_read(make_project, baremo, encoding):
    make_project(files={"chat.txt": "año\njosé@ejemplo.cl\n".encode(encoding)})
    assert baremo("anonymize", "chat.txt").out == "año\n[EMAIL_1]\n"


def test_spans_are_in_code_points_of_the_field(make_project, baremo):
    make_project(files={"a.jsonl": json.dumps({"text": "😀 12.345.678-5"}) + '\n{"text": "hola"}'})
    expected = [{"spans": [{"start": 2, "end": 14, "kind": "RUT"}]}, {"spans": []}]
    lines = baremo("anonymize", "a.jsonl", "--field", "text", "--spans").out.splitlines()
    assert list(map(json.loads, lines)) == expected
    assert baremo("anonymize", "a.jsonl", "--spans", "--json").json == expected


def test_a_field_is_masked_alone_and_without_one_everything_is(make_project, baremo):
    make_project(files={"a.jsonl": {"turns": [{"q": "ana@ejemplo.cl"}], "rut": 12345678, "n": 2}})
    turns = [{"q": "[EMAIL_1]"}]
    assert baremo("anonymize", "a.jsonl").json == {"turns": turns, "rut": "[RUT_1]", "n": 2}
    one = baremo("anonymize", "a.jsonl", "--field", "turns.0.q")
    assert one.json == {"turns": turns, "rut": 12345678, "n": 2}


def test_a_bad_line_keeps_its_place_and_never_passes_through(make_project, baremo):
    bad = ['{"text": "soy xiomarita', '{"otro": "xiomarita"}', "[" * 500 + "]" * 500, "null"]
    make_project(files={"a.log": "\n".join([*bad, '{"text": "hola"}'])})
    result = baremo("anonymize", "a.log", "--field", "text")
    lines = list(map(json.loads, result.out.splitlines()))
    assert result.code == 2
    assert [list(line) for line in lines] == [["error"]] * 4 + [["text"]]
    assert "Line 2 has no field" in result.err
    assert "xiomarita" not in result.out + result.err


@pytest.mark.parametrize("name", ["gone-12345678-5.txt", "book.xlsx", "cases"])
def test_what_cannot_be_read_is_explained(make_project, baremo, name):
    make_project(files={"book.xlsx": b"PK\x03\x04", "cases/a.yaml": "[]"})
    result = baremo("anonymize", name)
    assert (result.code, result.out) == (2, "")
    assert "678" not in result.err


@pytest.mark.model
def test_it_reads_standard_input_with_no_project_and_writes_nothing(tmp_path):
    result = subprocess.run(
        [sys.executable, "-c", "from baremo.cli.main import main; main()", "anonymize", "-"],
        input="soy tomás huenchumán, 987654321\n".encode(),
        capture_output=True,
        cwd=tmp_path,
        check=True,
    )
    assert result.stdout == b"soy [NAME_1], [PHONE_1]\n"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "table",
    [
        "rut;fono;monto\n18333444;43210987;15990\n19444555;32109876;15990",
        "| RUT | Fono | Monto |\n|---|---|---|\n| 18333444 | 43210987 | 15990 |",
    ],
)
def test_a_tables_header_is_a_cue_for_each_of_its_rows(make_project, baremo, table):
    make_project(files={"tabla.txt": f"{table}\n\npedido 43210987\n"})
    expected = re.sub(r"1[89]\d{6}", "[RUT_1]", re.sub(r"\b[34]\d{7}", "[PHONE_1]", table))
    assert baremo("anonymize", "tabla.txt").out == f"{expected}\n\npedido 43210987\n"
    *_, row, _, _ = baremo("anonymize", "tabla.txt", "--spans", "--json").json
    start, end = row["spans"][0]["start"], row["spans"][0]["end"]
    assert table.splitlines()[-1][start:end] in ("18333444", "19444555")
