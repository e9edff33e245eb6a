"""Times and ratings are decided for their whole column."""

from datetime import UTC, datetime

import pytest

from baremo.config.settings import IngestConfig
from baremo.sources.checkpoints import Hasher, Seen, digests
from baremo.sources.files import LogSource
from baremo.stages.ingest.log_formats.times import parse_time
from baremo.stages.ingest.logs import LogCopy
from baremo.stages.ingest.read import RecordReader
from support.logs import jsonl, read

T, F, N = True, False, None


def iso(seconds):
    return seconds and datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M")


@pytest.fixture
def column(tmp_path):
    """Reads one column's values as a pipe is read: the calls, and each doubt's cause."""

    def reading(name, values, **config):
        path = tmp_path / "log.jsonl"
        path.write_bytes(jsonl(*({"question": "Hola", "answer": "Sí", name: v} for v in values)))
        calls, stats = read(path, **config)
        return calls, " ".join(doubt.cause for doubt in stats.doubts)

    return reading


@pytest.mark.parametrize(
    "written",
    [
        *("4 de marzo de 2026 13:30", "miércoles, 4 de marzo de 2026 a las 1:30 p. m."),
        *("04-mar-26 13:30 hrs", "March 4th, 2026 1:30 PM", "Mar 4, 2026 @ 13:30:00.000"),
        *("04/Mar/2026:10:30:00 -0300", "Wed Mar 04 2026 10:30:00 GMT-0300 (hora de Chile)"),
        *("Wed Mar  4 13:30:00 2026", "Wed, 04 Mar 2026 08:30:00 EST", "2026/03/04 1:30\u202fpm"),
        *("04/03/2026 10:30 -03:00", "2026-03-04 13:30:00 UTC", "20260304133000", 202603041330),
        *("1,772631E+12", 1772631000 * 10**6, 46085.5625, {"$date": "2026-03-04T13:30:00Z"}),
    ],
)
def test_written_times(written):
    assert iso(parse_time(written)) == "2026-03-04 13:30"


@pytest.mark.parametrize("written", ["ayer", "31/02/2026", "13/13/2026", "4/3/2026 25:70", 12, ""])
def test_what_is_no_time_is_not_guessed(written):
    assert parse_time(written) is None


@pytest.mark.parametrize(
    "row",
    [
        {"time": "13:30:00", "date": "2026-03-04"},
        {"Fecha": "04-03-2026", "Hora": "1:30 p. m."},
        {"date": "3/4/2026", "time": "1:30 PM"},
        {"fecha": 46085, "hora": 0.5625},
        {"date": "2026-03-04 13:30", "time": 0.82},
        {"timestamp_ms": 1772631000000},
    ],
)
def test_a_time_is_found_in_one_column_or_two(tmp_path, row):
    (tmp_path / "log").write_bytes(jsonl({"question": "Hola", **row}))
    (call,), _ = read(tmp_path / "log")
    assert iso(call.time) == "2026-03-04 13:30"


@pytest.mark.parametrize(
    ("dates", "config", "first", "last", "doubt"),
    [
        (["3/4/2026"] * 1500 + ["3/15/2026"], {}, "03-04", "03-15", ""),
        (["3/4/2026 1:00 PM", "15/4/2026 1:00 PM"], {}, "04-03", "04-15", ""),
        (["3/4/2026", "5/4/2026"], {}, "04-03", "04-05", "read day-first, since none shows"),
        (["3/4/2026", "5/4/2026"], {"date_order": "month-first"}, "03-04", "05-04", ""),
        (["3/4/2026", "3/15/2026", "16/3/2026"], {}, "03-04", "03-16", "cannot be month-first"),
        (["3/4/2026", "3/15/2026"], {"date_order": "day-first"}, "04-03", "03-15", "cannot be"),
    ],
)
def test_the_column_decides_the_order_of_day_and_month(column, dates, config, first, last, doubt):
    calls, said = column("fecha", dates, **config)
    assert (len(calls), iso(calls[0].time)[5:10], iso(calls[-1].time)[5:10]) == (
        len(dates),
        first,
        last,
    )
    assert doubt in said if doubt else not said


@pytest.mark.parametrize(
    ("name", "values", "liked", "doubt"),
    [
        ("rating", [1] * 1500 + [5], [F] * 1500 + [T], ""),
        ("rating", [1, 3, 4, 5, 7], [F, F, N, T, T], ""),
        ("rating", [1, 4, 5, 6, 7, 10], [F, F, N, N, T, T], ""),
        ("rating", [20, 50, 80, 1], [F, N, T, F], ""),
        ("rating", ["1 - Muy malo", "★★★★☆", "2/10", "4,5", "5 estrellas"], [F, T, F, T, T], ""),
        ("rating", [1, 1], [N, N], "counts as none"),
        ("rating", [1, 2], [F, F], "out of 5"),
        ("rating", [1, 5, 99, -1], [F, T, N, N], "off its column's scale"),
        ("rating", ["muy bueno", "Pésimo", "regular", "verde"], [T, F, N, N], "unknown word"),
        ("estrellas", [1, 1], [F, F], ""),
        ("thumbs", [1, 1], [T, T], ""),
        ("feedback", [1], [T], "thumb up"),
        ("feedback", [{"score": 1}, {"score": 5}], [F, T], ""),
    ],
)
def test_the_column_decides_the_scale(column, name, values, liked, doubt):
    calls, said = column(name, values)
    assert [call.liked for call in calls] == liked
    assert doubt in said if doubt else not said


def test_the_setting_decides_the_scale(column):
    calls, said = column("rating", [1, 4, 5], rating_scale=10)
    assert ([call.liked for call in calls], said) == ([F, F, N], "")


@pytest.mark.parametrize("as_given", [iter, lambda records: records], ids=["pipe", "file"])
def test_a_growing_log_is_read_with_its_earlier_lines_in_view(tmp_path, as_given):
    path, config, hasher, known = tmp_path / "log.csv", IngestConfig(), Hasher(b"key"), []
    path.write_text("pregunta,fecha,rating\n")

    def grow(line):
        path.write_text(f"{path.read_text()}{line}\n")
        reader = RecordReader(config, hasher, Seen(digests(known)))
        records = LogCopy(LogSource(str(path), path), ()).records(config, hasher)
        (call,) = reader.calls(as_given(records))
        known.extend(reader.digests)
        changed = sum("earlier lines" in doubt.cause for doubt in reader.stats.doubts)
        return iso(call.time)[5:10], call.liked, changed

    assert grow("Hola,3/4/2026,1") == ("04-03", None, 0)
    assert grow("Chao,3/15/2026,5") == ("03-15", True, 2)
    assert grow("Alo,4/2/2026,1") == ("04-02", False, 0)
