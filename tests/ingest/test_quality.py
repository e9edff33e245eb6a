"""Drift in a log is told on the day that it starts, and an ordinary day is not taken for it."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from baremo.config.settings import FieldsConfig
from baremo.stages.ingest import check
from baremo.stages.ingest.log_formats.times import HOUR
from baremo.stages.ingest.quality.figures import figures
from baremo.stages.ingest.quality.profile import LogProfile
from baremo.store.tables.questions import QUESTION_COUNTS
from support.logs import asked, counts, ingest, jsonl, stored, word

MONDAY = datetime(2025, 3, 3, tzinfo=UTC)
CONFIG = '[ingest]\nlogs = ["logs/"]'


def day_of(number, size=60):
    start = MONDAY + timedelta(days=number, hours=12)
    return [
        {
            "fecha": (start + timedelta(hours=10 * n / size)).isoformat(),
            "pregunta": f"¿Cuándo llega {word(n % 20)}?" + " Mi correo es a@correo.cl" * (n % 2),
            "respuesta": "Mañana.",
        }
        for n in range(size)
    ]


def renamed(old, new):
    return lambda day: jsonl(*day).replace(f'"{old}"'.encode(), f'"{new}"'.encode())


DRIFTS = {
    "no_answer_share": (renamed("respuesta", "dijo"), "no answer (100%; usually 0%). If the"),
    "no_time_share": (renamed("fecha", "cuando"), "set `time` under [ingest.fields]"),
    "garbled_share": (lambda day: jsonl(*day).decode("cp1252").encode(), "20 of 20 kept"),
    "malformed_share": (lambda day: jsonl(*day[:15]) + b"roto\n" * 15, "15 of 30 new lines"),
}


def test_each_drifted_log_warns_and_is_stored(make_project, baremo):
    def lines(name, number):
        return [line | {"canal": name} for line in day_of(number)]

    files = {f"{name}/lunes.jsonl": jsonl(*lines(name, 0)) for name in DRIFTS}
    project = make_project(f"[ingest]\nlogs = {list(DRIFTS)}", files)
    assert ingest(project).warnings == []
    for name, (drift, _) in DRIFTS.items():
        (project.root / name / "martes.jsonl").write_bytes(drift(lines(name, 1)))

    result = baremo("ingest", "--json")

    failed = [each for each in result.json["expectations"] if not each["passed"]]
    assert [(each["log"], each["column"]) for each in failed] == [(name, name) for name in DRIFTS]
    assert all(DRIFTS[each["log"]][1] in each["warning"] for each in failed)
    assert (result.code, sum(counts(project).values())) == (0, 7 * 60 + 15)


def test_dated_files_named_one_by_one_are_one_pattern(make_project, baremo):
    files = {"chat-03.jsonl": jsonl(*day_of(0, 200)), "chat-04.jsonl": jsonl(*day_of(1, 20))}
    project = make_project(files=files)
    assert "expectations held" in baremo("ingest", "chat-03.jsonl").out
    told = " ".join(baremo("ingest", "chat-04.jsonl").out.split())
    assert "20 questions were asked in the 24 hours up to 2025-03-04 22:00 UTC (usually 200" in told
    totals = "SELECT pattern_key, sum(questions)::INT AS n FROM {} GROUP BY ALL"
    (row,) = stored(project, totals.format("log_profiles"))
    assert [row] == stored(project, totals.format("log_volume")) and row["n"] == 220


def test_only_new_bad_lines_count_and_a_few_lines_need_no_great_expectations(
    make_project, monkeypatch
):
    monkeypatch.delattr(check, "_validate")
    project = make_project(CONFIG, {"logs/a.jsonl": asked("uno", "dos") + b"roto\n"})
    seen = []
    for more in (b"", b"", b"mal\n" + jsonl({"x": 1}), b""):
        with (project.root / "logs/a.jsonl").open("ab") as log:
            log.write(more)
        result = ingest(project)
        seen.append((result.malformed, result.patterns[0].malformed, result.patterns[0].unknown))
    assert seen == [(1, 1, 0), (1, 0, 0), (2, 1, 1), (2, 0, 0)]
    assert len(stored(project, "FROM ingests")) == 1


@pytest.mark.parametrize(
    ("written", "read"),
    [
        *(("utf-8", name) for name in ("cp1252", "latin-1", "mac-roman", "cp850", "ascii")),
        *(("ascii", "ascii"), ("cp1252", "utf-8")),
    ],
)
def test_text_in_the_wrong_encoding_is_garbled_and_ordinary_text_is_not(written, read):
    ordinary = [
        "¿Mañana?",
        "SÃO PAULO, não",
        "hay stock?gracias",
        "t.cl/a?b=1 y t.cl/c?d=2",
        "√4 👍",
    ]
    texts = [
        *ordinary,
        "Hola, ¿cuándo está aquí?".encode(written, "replace").decode(read, "replace"),
    ]
    rows = [{"question_id": text, "text": text, "weight": 1.0} for text in texts]
    counted = LogProfile(questions=len(rows))
    counted.add_kept(QUESTION_COUNTS.frame(rows))
    assert (counted.kept, counted.garbled) == (6, 1)


def profile(day, questions, hours=range(11, 24), **counts):
    """A day's ingest, made at five the next morning."""
    midnight = int(MONDAY.timestamp()) // HOUR + 24 * day
    usual = {"characters": 40 * questions, "masked": questions // 5, "kept": questions}
    return LogProfile(
        **{"records": questions, "questions": questions} | usual | counts,
        hours=Counter(midnight + hours[n % len(hours)] for n in range(questions) if hours),
        time=(midnight + 29) * HOUR,
    )


def out_of_range(new, history, **mapped):
    found = figures(new, history, FieldsConfig(**mapped))
    return [
        name
        for name, figure in found.items()
        if not (figure.low or 0) <= figure.observed <= (figure.high or figure.observed)
    ]


WEEKS = [profile(day, 400 if day % 7 < 5 else 30) for day in range(14)]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (profile(14, 40), ["volume"]),
        (profile(14, 40, hours=[11]), ["volume"]),
        (profile(14, 5000), ["volume"]),
        (profile(14, 100), []),
        (profile(14, 9), []),
        (profile(-30, 40), []),
        (profile(14, 400, characters=400 * 300), ["mean_length"]),
        (profile(14, 400, masked=4), ["masking_rate"]),
        (profile(14, 400, masked=300), ["masking_rate"]),
        (profile(14, 0, unknown=400), ["no_question_share"]),
    ],
    ids=[
        "tenth",
        "cut-short",
        "flood",
        "holiday",
        "tiny",
        "older",
        "template",
        "unmasked",
        "overmasked",
        "renamed",
    ],
)
def test_a_monday_against_two_weeks(new, expected):
    assert out_of_range(new, WEEKS) == expected


@pytest.mark.parametrize("size", [8, 60, 2000])
@pytest.mark.parametrize("hours", [range(11, 24), [0]], ids=["times", "dates"])
def test_weeks_of_chance_and_quiet_weekends_raise_no_alarm(size, hours):
    chance, history = random.Random(size), []
    for day in range(30):
        questions = round(size * chance.uniform(0.6, 1.4) * (1 if day % 7 < 5 else 0.08))
        rates = {"malformed": 0.01, "no_answer": 0.1, "masked": 0.15, "garbled": 0.005}
        drawn = {n: sum(chance.random() < p for _ in range(questions)) for n, p in rates.items()}
        history.append(profile(day, questions, hours, **drawn))
        assert out_of_range(history[-1], history[:-1]) == [], day


def test_small_ingests_are_checked_once_they_add_up():
    unanswered = [profile(day, 7, no_answer=7) for day in (19, 20, 21)]
    found = [out_of_range(unanswered[at], WEEKS + unanswered[:at]) for at in range(3)]
    assert ["no_answer_share" in names for names in found] == [False, False, True]


def test_a_first_ingest_may_lack_a_field_unless_it_is_mapped():
    bare = profile(0, 400, hours=(), no_time=400, no_answer=400)
    assert out_of_range(bare, []) == []
    assert out_of_range(bare, [], answer="salida") == ["no_answer_share"]


def test_a_log_with_no_times_is_compared_by_ingest():
    *history, tenth = (profile(d, n, (), no_time=n) for d, n in enumerate([400, 380, 420, 40]))
    assert out_of_range(tenth, history) == ["volume"]
    tenth.time = history[-1].time + HOUR
    assert out_of_range(tenth, history) == []
