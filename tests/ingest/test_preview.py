"""`ingest --preview`, and what an ingest prints about times and about many files."""

import gzip
import io
import sys

import pytest

from baremo.formats import limits
from baremo.sources import streams
from baremo.sources.base import Unreadable
from baremo.stages.ingest import preview
from support.logs import asked, chat, jsonl, stored, word

SHEET = (
    "Fecha;Hora;Pregunta;Respuesta;Estrellas\n"
    "3/4/2026;10:00;¿Me escriben a ana@correo.cl?;Claro.;1\n"
    "3/15/2026;11:30;¿Abren hoy?;Sí.;5\n"
    ";;¿Y mañana?;No.;\n"
)
MESSAGES = (
    "session,from,text\n1,{0},Quiero entrar\n1,{1},Ingresa tu contraseña\n1,{0},gatito77\n"
    "1,{1},Listo\n2,{0},¿Abren hoy?\n2,{1},Sí\n"
)
LOGS = {
    "sheet": (SHEET, False),
    "messages": (MESSAGES.format("cliente", "bot"), False),
    "unknown speakers": (MESSAGES.format("p1", "p2"), True),
    "unknown fields": (jsonl({"dijo": "¿Abren hoy?", 'a "b"': 1, "dije": "Sí, abrimos."}), True),
}


def shown(baremo, *arguments):
    result = baremo("ingest", "--preview", "--json", *arguments)
    assert result.code == 0
    return result.json["logs"][0]


def test_a_preview_shows_masked_exchanges_and_stores_nothing(make_project, baremo):
    project = make_project("", {"log.csv": SHEET})
    before = sorted(project.root.rglob("*"))
    seen, printed = shown(baremo, "log.csv"), baremo("ingest", "--preview", "log.csv").out
    first = seen["exchanges"][0]
    assert (first["question"], first["answer"]) == ("¿Me escriben a [EMAIL_1]?", "Claro.")
    assert (first["time"], first["feedback"]) == ("2026-03-04T10:00:00Z", "disliked")
    assert (seen["questions"], seen["log"]["no_time"], seen["whole"]) == (3, 1, True)
    assert 'date = "Fecha"' in printed and "1 question has no readable time" in printed
    assert "ana@" not in printed and sorted(project.root.rglob("*")) == before

    assert baremo("ingest", "log.csv", "--json").json["no_time"] == 1
    assert shown(baremo, "log.csv") == seen


@pytest.mark.parametrize("kind", LOGS)
def test_the_pasted_mapping_reads_what_the_preview_showed(make_project, baremo, kind):
    content, is_refused = LOGS[kind]
    config = make_project("", {"log": content}).root / "baremo.toml"
    before = shown(baremo, "log")
    config.write_text(f"{config.read_text('utf-8')}\n{before['mapping']}", "utf-8")
    after = shown(baremo, "log")
    assert (bool(before["refusal"]), after["refusal"]) == (is_refused, None)
    assert after["exchanges"] == before["exchanges"]
    assert "¿Abren hoy?" in [one["question"] for one in after["exchanges"]]
    assert "gatito77" not in str(before)


def test_a_long_pipe_is_counted_in_part_but_surveyed_further(make_project, baremo, monkeypatch):
    make_project()
    lines = jsonl(*[chat("Hola", rating=1)] * 300, chat("Chao", rating=5))
    monkeypatch.setattr(preview, "RECORDS_READ", 10)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
    seen = shown(baremo, "-")
    assert (seen["whole"], seen["questions"], seen["rating_scale"]) == (False, 10, 5)
    assert (seen["exchanges"][0]["feedback"], seen["mapping"]) == ("disliked", None)


def test_a_file_that_cannot_tell_follows_the_others_with_its_columns(make_project, baremo):
    rows = {"a": "Hola,3/4/2026,1", "b": "Chao,3/15/2026,5"}
    files = {f"logs/{name}.csv": f"question,date,rating\n{row}\n" for name, row in rows.items()}
    project = make_project("", files)
    assert baremo("ingest", "logs", "--json").json["patterns"][0]["doubts"] == []
    query = "SELECT day(asked_at) AS day, disliked FROM raw.question_counts WHERE text = 'Hola'"
    assert stored(project, query) == [{"day": 4, "disliked": 1}]


def test_many_files_print_a_summary(make_project, baremo):
    files = {f"logs/{n}.jsonl": jsonl({"x": n}) for n in range(18)}
    files |= {f"logs/{n}.gz": b"\x1f\x8bnot gzip" for n in range(4)}
    make_project("", {"logs/a.jsonl": asked(word(1))} | files)
    assert "3 other files cannot be read either" in baremo("ingest", "logs/*.gz").err
    printed = baremo("ingest", "logs").out
    assert "17 more files have warnings" in printed and "22 files could not be read" in printed
    assert printed.count("logs/") == 5


@pytest.mark.parametrize("line", [b"\n", b"{}\n"])
def test_a_gzip_bomb_is_refused_before_any_of_it_is_parsed(monkeypatch, line):
    monkeypatch.setattr(limits, "UNPACKED_FREELY", 4 * limits.MEGABYTE)
    packed = gzip.compress(line * (6 * limits.MEGABYTE // len(line)))
    with pytest.raises(Unreadable, match="500 times"):
        next(streams.decompressed(iter([packed])))
    within = line * limits.MEGABYTE + asked("Hola")
    assert b"".join(streams.decompressed(iter([gzip.compress(within)]))) == within
