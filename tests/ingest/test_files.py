"""The containers that a log comes in, damaged ones too."""

import gzip
import io
import json
import time

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baremo.domain.errors import InputError
from baremo.formats import limits
from baremo.formats import parquet as parquet_logs
from baremo.formats.write import write_table
from baremo.stages.ingest.log_formats.times import parse_time
from support.export_shapes import EXPORTS, TURNS
from support.log_shapes import SHAPES
from support.logs import asked, jsonl, read

QUESTIONS = ["¿Cuánto cuesta el envío?", 'Dice "agotado"; ¿y ahora,\nqué hago?', "0049"]
RECORDS = [{"question": question} for question in QUESTIONS]
CSV = (
    "fecha;Pregunta\r\n1;¿Cuánto cuesta el envío?\r\n"
    '2;"Dice ""agotado""; ¿y ahora,\r\nqué hago?"\r\n;\r\n3;0049'
)


def parquet():
    content = io.BytesIO()
    pl.DataFrame(RECORDS).write_parquet(content)
    return content.getvalue()


CONTAINERS = {
    "jsonl": jsonl(*RECORDS),
    "no last newline": jsonl(*RECORDS).rstrip(),
    "windows": b"\xef\xbb\xbf" + jsonl(*RECORDS).replace(b"\n", b"\r\n\r\n"),
    "utf-16": jsonl(*RECORDS).decode().encode("utf-16"),
    "cp1252": jsonl(*RECORDS).decode().encode("cp1252"),
    "stamped": b"".join(b"2026-03-04 12:00:00 INFO " + jsonl(record) for record in RECORDS),
    "one after another": jsonl(*RECORDS).replace(b"}\n", b"}"),
    "array": json.dumps(RECORDS).encode(),
    "indented array": json.dumps(RECORDS, indent=2).encode(),
    "indented objects": "\n".join(json.dumps(record, indent=4) for record in RECORDS).encode(),
    "page": json.dumps({"total": 3, "items": RECORDS}, indent=1).encode(),
    "gzip members": gzip.compress(jsonl(RECORDS[0])) + gzip.compress(jsonl(*RECORDS[1:])),
    "csv": CSV.encode(),
    "excel csv": ("sep=;\r\nPreguntas de marzo;\r\n\r\n" + CSV).encode("cp1252"),
    "unicode text": CSV.replace(";", "\t").replace('"\t ¿', '"; ¿').encode("utf-16"),
    "parquet": parquet(),
    "gzipped parquet": gzip.compress(parquet()),
}


@pytest.fixture
def reading(tmp_path):
    def reading(content):
        (tmp_path / "log").write_bytes(content)
        calls, reading = read(tmp_path / "log")
        return [call.question for call in calls], reading

    return reading


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same(reading, container):
    questions, report = reading(CONTAINERS[container])
    assert (questions, report.malformed.count, report.unfinished) == (QUESTIONS, 0, False)


def test_a_workbook_is_read(tmp_path):
    write_table(tmp_path / "log.xlsx", ["Pregunta"], [[question] for question in QUESTIONS])
    assert [call.question for call in read(tmp_path / "log.xlsx")[0]] == QUESTIONS


def test_a_workbooks_odd_columns_and_cells_stop_nothing(tmp_path):
    rows = [
        [],
        ["Pregunta", "Texto", "Usuario", "Cliente"],
        ["uno", "otro", "u1", "#N/A"],
        ["", "", "u2", "Acme"],
    ]
    write_table(tmp_path / "log.xlsx", ["Marzo"], rows)
    calls, report = read(tmp_path / "log.xlsx")
    assert ([(c.question, c.user) for c in calls], report.unknown.lines) == ([("uno", "u1")], [5])


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_parquet_is_read_to_its_end_in_parts(reading, monkeypatch, rows):
    monkeypatch.setattr(parquet_logs, "_ROWS_AT_ONCE", rows)
    assert reading(parquet())[0] == QUESTIONS


def test_damaged_parquet_prints_no_panic(reading, capfd):
    content, refused = parquet(), 0
    for at in range(4, 160):
        try:
            reading(content[:at] + b"\1" + content[at + 1 :])
        except InputError:
            refused += 1
    assert refused
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b'{"question": "ro\n' + asked("uno") + b"\xff\x00 basura\n42\n" + asked("dos"), [1, 3, 4]),
        (asked("uno") + b'{"question": "ro\n' + asked("dos"), [2]),
        (asked("uno", "dos") + b'{"question": "ro\n', [3]),
        (b'[\n {"question": "uno"},\n {"question": roto},\n {"question": "dos"}\n]', [3]),
        (b'id,question\n1,uno\n2,"sin cerrar\n3,de,mas\n4,dos\n', [3, 4]),
        (asked("uno", "dos") + b'{"a":' + b"[" * 100_000 + b"]" * 100_000 + b"}\n", [3]),
    ],
    ids=range(6),
)
def test_a_malformed_line_costs_only_itself(reading, content, lines):
    questions, report = reading(content)
    assert (questions, report.malformed.lines, report.unfinished) == (["uno", "dos"], lines, False)


@pytest.mark.parametrize(
    "content",
    [
        asked("uno", "dos") + '{"question": "¿'.encode()[:-1],
        asked("uno", "dos") + b"{",
        b'[{"question": "uno"}, {"question": "dos"}, {"question": "tr',
        b'question,id\nuno,1\ndos,2\n"tres y',
        b"question,id\nuno,1\ndos,2\ntres y",
        gzip.compress(asked("uno", "dos") + b'{"question"')[:-8],
    ],
    ids=range(6),
)
def test_a_half_written_record_waits(reading, content):
    questions, report = reading(content)
    assert (questions, report.malformed.count, report.unfinished) == (["uno", "dos"], 0, True)


def test_each_bad_line_is_counted_around_a_sole_good_one(reading):
    questions, report = reading(b'{"question": "ro\n' + asked("uno") + b"12 tristes\ntigres\n")
    assert (questions, report.malformed.count, report.malformed.lines) == (["uno"], 3, [1, 3, 4])


def test_a_terminals_codes_are_not_part_of_the_text(reading):
    questions, report = reading(asked("\x1b[32mHola\x1b[0m\tya\x00", "\x00", " "))
    assert (questions, report.unknown.lines) == (["Hola\tya"], [2, 3])


def test_what_pythons_logger_writes_is_read(reading):
    line = b'{"question": "medio \\ud83d emoji", "cost": NaN}\n'
    assert reading(line * 2)[0] == ["medio ? emoji"] * 2


def test_a_line_over_the_limit_is_skipped(reading, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", limits.MEGABYTE)
    questions, report = reading(asked("uno", "x" * 7 * limits.MEGABYTE, "dos"))
    assert (questions, report.malformed.lines) == (["uno", "dos"], [2])


def test_a_gzip_bomb_and_an_endless_document_are_refused(reading, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_FREELY", limits.MEGABYTE)
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", limits.MEGABYTE)
    with pytest.raises(InputError, match="500 times its size"):
        reading(gzip.compress(b"\n" * 20 * limits.MEGABYTE))
    with pytest.raises(InputError, match="must be read whole"):
        reading(json.dumps(RECORDS * 20_000).encode())


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-04T12:00:00Z", "2026-03-04 09:00:00-03:00", "2026-03-04 12:00:00,000"),
        *("04/03/2026 12:00", "4-3-26 12:00:00", "3/4/2026 12:00 PM", "04/03/2026 12:00 p. m."),
        *(
            "Wed, 04 Mar 2026 12:00:00 GMT",
            1772625600,
            "1772625600000",
            "46085,5",
            1772625600 * 10**9,
        ),
    ],
)
def test_times(written):
    assert parse_time(written) == 1772625600


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed here")
def test_a_time_with_no_zone_is_utc_wherever_it_is_read(monkeypatch):
    with monkeypatch.context() as abroad:
        abroad.setenv("TZ", "CLT+4")
        time.tzset()
        read_there = parse_time("4 Mar 2026 12:00:00")
    time.tzset()
    assert read_there == 1772625600


def _places(value):
    inner = value.items() if isinstance(value, dict) else enumerate(value)
    for key, item in inner:
        yield value, key
        if isinstance(item, dict | list):
            yield from _places(item)


ODD_VALUES = [None, True, -1, 1e308, "", " ", "{", '"[', [], [[]], [None, 1], {}, {"a": {}}, [{}]]


FUZZED = SHAPES | {export.__name__: export(TURNS[:4]) for export in EXPORTS}


@pytest.mark.parametrize("shape", FUZZED)
def test_no_wrong_value_in_any_place_crashes_a_format(reading, shape):
    lines = []
    for record in json.loads(json.dumps(FUZZED[shape])):
        for holder, key in list(_places(record)):
            original = holder[key]
            for holder[key] in ODD_VALUES:
                lines.append(jsonl(record))
            holder[key] = original
    questions, report = reading(b"".join(lines))
    assert report.records + report.unknown.count > len(lines) / 2
    assert all(isinstance(question, str) and question.strip() for question in questions)


@given(
    container=st.sampled_from(sorted(CONTAINERS)),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4)), max_size=4
    ),
)
def test_damaged_bytes_give_questions_or_a_clear_error(reading, container, edits):
    content = bytearray(CONTAINERS[container])
    for place, removed, added in edits:
        at = int(place * len(content))
        content[at : at + removed] = added
    try:
        questions, _ = reading(bytes(content))
    except InputError as error:
        assert error.remedy
    else:
        assert all(question.encode().strip() for question in questions)
