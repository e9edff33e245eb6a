"""The Source protocol, and the encodings of logs."""

import gzip
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import polars as pl
import pytest

from baremo.sources.base import Page, Record, read_all
from baremo.sources.files import LogSource
from support.logs import asked, ingest, stored

QUESTIONS = ["Hola, mi contraseña es gatito77 y no puedo entrar", "¿Cuándo llega el camión?"]
SHEET = "pregunta;respuesta\n" + "".join(f"{question};Mañana\n" for question in QUESTIONS)


@pytest.fixture
def records(tmp_path):
    def records(content):
        (tmp_path / "log").write_bytes(content)
        return list(read_all(LogSource("log", tmp_path / "log")))

    return records


def test_a_password_in_a_mac_csv_does_not_reach_the_store(make_project):
    project = make_project(files={"logs/a.csv": SHEET.encode("mac_roman")})
    ingest(project, paths=[str(project.root / "logs")])
    texts = [row["text"] for row in stored(project)]
    assert texts == [QUESTIONS[0].replace("gatito77", "[SECRET_1]"), QUESTIONS[1]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "mac_roman", "cp850"])
@pytest.mark.parametrize("layout", ["csv", "jsonl", "array"])
def test_every_layout_is_read_in_every_encoding(records, layout, encoding):
    items = [{"pregunta": question, "respuesta": "Mañana"} for question in QUESTIONS]
    text = {
        "csv": SHEET,
        "jsonl": "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items),
        "array": json.dumps(items, ensure_ascii=False, indent=1),
    }[layout]
    assert [record.value for record in records(gzip.compress(text.encode(encoding)))] == items


def test_the_code_page_is_found_however_late_the_accents_come(records):
    header, _, rows = SHEET.partition("\n")
    text = f"{header}\n" + f"{'hola ' * 2000};chao\n" * 600 + rows
    assert records(text.encode("mac_roman"))[-1].value["pregunta"] == QUESTIONS[1]


def test_each_writer_of_a_log_keeps_its_own_encoding(records):
    content = asked(*QUESTIONS) + asked(*QUESTIONS).decode().encode("cp1252")
    assert [record.value["question"] for record in records(content)] == QUESTIONS * 2


def test_a_rows_hash_does_not_depend_on_the_detected_code_page(records):
    as_first_stored = '{"pregunta":"ÀCu‡ndo llega el cami—n?","respuesta":"Ma–ana"}'
    assert records(SHEET.encode("mac_roman"))[1].raw == as_first_stored.encode()


def test_parquet_gives_the_values_that_its_json_holds(records, tmp_path):
    row = {
        "at": datetime(2026, 3, 4, 12, tzinfo=UTC),
        "more": {"days": [date(2026, 3, 4)], "score": float("nan")},
        "cost": Decimal("1.50"),
        "body": "año".encode(),
    }
    pl.DataFrame([row]).write_parquet(tmp_path / "a")
    (record,) = records((tmp_path / "a").read_bytes())
    assert record.value == json.loads(record.raw)
    assert record.value == {
        "at": "2026-03-04T12:00:00+00:00",
        "more": {"days": ["2026-03-04"], "score": None},
        "cost": "1.50",
        "body": "año",
    }


def test_a_paged_source_is_read_from_its_cursor_to_its_end():
    class Numbers:
        def read(self, cursor=None):
            page = int(cursor or 1)
            return Page([Record.of(1, {"page": page})], str(page + 1) if page < 3 else None)

    assert [record.value["page"] for record in read_all(Numbers())] == [1, 2, 3]
    assert [record.value["page"] for record in read_all(Numbers(), "3")] == [3]
