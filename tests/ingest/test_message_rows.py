import csv
import io
import json
import random
import tomllib

import polars as pl
import pytest

from baremo.app.logs.ingest import Ingest
from baremo.app.workspace import Workspace
from baremo.formats.write import write_table
from baremo.stages.ingest import conversations
from baremo.stages.ingest.log_formats.message_rows import UnknownSpeakers
from baremo.stages.ingest.report import LogError
from support.logs import counts, jsonl, read, stored, word

TALK = [
    ("s1", "user", "¿Tienen vuelos a Arica?"),
    ("s2", "user", "Quiero transferir"),
    ("s2", "bot", "Ingresa tu contraseña"),
    ("s1", "bot", "Sí, los martes."),
    ("s1", "user", "¿Incluyen maleta?"),
    ("s2", "user", "girasol#77"),
    ("s1", "bot", "Una de mano."),
    ("s2", "bot", "Listo."),
]
EXCHANGES = {
    "¿Tienen vuelos a Arica?": ([], "Sí, los martes."),
    "¿Incluyen maleta?": (["¿Tienen vuelos a Arica?", "Sí, los martes."], "Una de mano."),
    "Quiero transferir": ([], "Ingresa tu contraseña"),
    "girasol#77": (["Quiero transferir", "Ingresa tu contraseña"], "Listo."),
}


def rows(talk=TALK, names=("session_id", "role", "message", "time"), user="user", bot="bot"):
    """One row for each (session, speaker, text), a second apart. A name of None is left out."""
    values = {"user": user, "bot": bot}
    cells = (
        (session, values.get(who, who), text, 1_793_600_000 + at)
        for at, (session, who, text) in enumerate(talk)
    )
    return [{n: cell for n, cell in zip(names, row, strict=True) if n} for row in cells]


def said(*turns):
    """One session's rows, from turns written as `speaker: text`."""
    return rows([("s", *turn.split(": ", 1)) for turn in turns])


def as_csv(table):
    text = io.StringIO()
    csv.writer(text).writerows([table[0], *(row.values() for row in table)])
    return text.getvalue().encode()


def ingest(project, paths):
    """An ingest without the drift checks, which are slow."""
    job = Ingest(Workspace(project), paths, map)
    job.find_logs()
    (new,) = job.read_and_mask().patterns
    job.save()
    return new


def exchanges(calls):
    return {c.question: ([turn.content for turn in c.history], c.answer) for c in calls}


@pytest.fixture
def reading(tmp_path):
    def reading(table, write=lambda table: jsonl(*table), **fields):
        (tmp_path / "log").write_bytes(write(table))
        return read(tmp_path / "log", fields=fields)

    return reading


@pytest.mark.parametrize("write", [as_csv, lambda table: jsonl(*table)], ids=["csv", "jsonl"])
@pytest.mark.parametrize(
    ("names", "user", "bot"),
    [
        (("conversation_id", "role", "content", "created_at"), "user", "assistant"),
        (("Numero", "Origen", "Mensaje", "Timestamp"), "cliente", "chatbot"),
        (("ID de conversación", "Emisor", "Texto", "Fecha"), "Usuario", "Asistente Virtual"),
        (("sessao", "remetente", "mensagem", "ts"), "Usuário", "Robô"),
        (("wa_id", "direction", "body", "ts"), "inbound", "outbound-api"),
        (("sender_id", "event", "text", "ts"), "user", "bot"),
        (("thread", "event", "text", "ts"), "user_message", "message_sent"),
        (("chatId", "from", "text", "ts"), "human", "gpt"),
        (("chat_id", "is_bot", "text", "ts"), False, True),
        (("chat_id", "es_usuario", "text", "ts"), 1, 0),
        (("remoteJid", "fromMe", "body", "ts"), "FALSO", "VERDADERO"),
        (("ticket", "message_type", "content", "ts"), "incoming", "outgoing"),
        (("session", "tipo", "texto", "ts"), "pregunta", "respuesta"),
        (("session", "speaker", "utterance", "ts"), "customer", "agent"),
        (("session", "user", "message", "ts"), "cliente", "bot"),
        (("session", "lado", "mensaje", "ts"), "cliente", "bot"),
        (("user_id", "role", "message", None), "user", "model"),
    ],
)
def test_the_usual_columns_and_speakers_are_known(reading, write, names, user, bot):
    calls, stats = reading(rows(TALK, names, user, bot), write)
    assert (exchanges(calls), stats.formats) == (EXCHANGES, ["messages"])
    assert [stats.mapping[key] for key in ("session", "speaker", "text")] == list(names[:3])
    assert not {call.user for call in calls} & {user, bot}


def test_every_kind_of_file_gives_the_same(tmp_path):
    table = rows()
    write_table(tmp_path / "a.xlsx", list(table[0]), [list(row.values()) for row in table])
    pl.DataFrame(table).write_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.json").write_text(json.dumps(table, indent=1))
    (tmp_path / "page.json").write_text(json.dumps({"data": table}))
    for name in ("a.xlsx", "a.parquet", "a.json", "page.json"):
        assert exchanges(read(tmp_path / name)[0]) == EXCHANGES, name


def test_a_message_may_be_an_object_in_a_cell(reading):
    types = {"user": "human", "bot": "ai"}
    table = [
        {"id": at, "session_id": s, "message": json.dumps({"type": types[who], "content": text})}
        for at, (s, who, text) in enumerate(TALK)
    ]
    assert exchanges(reading(table[::-1], as_csv)[0]) == EXCHANGES


def test_the_users_own_address_is_the_session(reading):
    ends = {"user": lambda s: (s, "+1", "inbound"), "bot": lambda s: ("+1", s, "outbound-reply")}
    names = ("From", "To", "Direction", "Body")
    table = [dict(zip(names, (*ends[who](s), text), strict=True)) for s, who, text in TALK]
    assert exchanges(reading(table, as_csv)[0]) == EXCHANGES


def test_rows_are_put_in_time_order(reading):
    table = rows()
    random.Random(1).shuffle(table)
    assert exchanges(reading(table)[0]) == EXCHANGES
    ties = [row | {"time": 1_793_600_000 + at // 4} for at, row in enumerate(rows())]
    assert exchanges(reading(ties)[0]) == exchanges(reading(ties[::-1])[0]) == EXCHANGES


def test_with_no_session_the_history_is_the_exchange_before(reading):
    talk = sorted(TALK, key=lambda row: row[0])
    table = [
        {"numero": at} | row for at, row in enumerate(rows(talk, (None, "role", "text", None)))
    ]
    before = (["¿Incluyen maleta?", "Una de mano."], "Ingresa tu contraseña")
    assert exchanges(reading(table)[0]) == EXCHANGES | {"Quiero transferir": before}


def test_with_no_session_overlapping_exchanges_are_not_paired(reading):
    table = rows(TALK[:4], (None, "role", "text", None))
    assert [call.answer for call in reading(table)[0]] == [None, None]


def test_a_loggers_own_message_is_not_the_text(reading):
    lines = [{"level": "info", "message": "chat"}] * 3
    table = [lines[0] | row for row in rows(names=("session", "role", "content", "ts"))]
    assert exchanges(reading(lines + table)[0]) == EXCHANGES


def test_only_the_users_lines_are_questions_and_an_agent_answers_if_the_bot_does_not(reading):
    calls, stats = reading(
        said(
            *("system: Eres amable.", "user: Hola", "user: ¿Hay stock?", "tool: stock=3"),
            *("bot: Sí.", "bot: Quedan tres.", "ejecutivo: Soy de ventas.", "user: ¿Y azul?"),
            *("humano: También.", "xq7: Hasta luego"),
        )
    )
    assert exchanges(calls) == {
        "Hola": ([], None),
        "¿Hay stock?": (["Hola"], "Sí.\nQuedan tres."),
        "¿Y azul?": (["Hola", "¿Hay stock?", "Sí.", "Quedan tres.", "Soy de ventas."], "También."),
    }
    assert stats.unknown.lines == [10]


def test_a_days_pause_starts_another_conversation(reading):
    table = said("user: ¿Abren?", "bot: Sí.", "bot: ¡Oferta!", "user: ¿Precio?")
    for at in (2, 3):
        table[at]["time"] += at * 200_000
    assert exchanges(reading(table)[0]) == {"¿Abren?": ([], "Sí."), "¿Precio?": ([], None)}


def test_a_rating_on_the_bots_row_is_that_exchanges(reading):
    table = rows()
    table[3] |= {"feedback": "thumbs_down", "comment": "No era eso"}
    rated = [(c.question, c.liked, c.comment) for c in reading(table)[0] if c.liked is not None]
    assert rated == [("¿Tienen vuelos a Arica?", False, "No era eso")]


def test_a_long_log_is_joined_within_the_limits(reading, monkeypatch):
    monkeypatch.setattr(conversations, "MESSAGES_HELD", 200)
    monkeypatch.setattr(conversations, "SESSION_MESSAGES", 101)
    talk = [
        ("long" if n < 200 else str(n // 2), who, f"{who} {word(n)}")
        for n in range(400)
        for who in ("user", "bot")
    ]
    for table in (rows(talk), rows(talk)[::-1]):
        calls, _ = reading(table)
        found = exchanges(calls)
        assert len(calls) == len(found) == 400
        assert all(found[f"user {word(n)}"][1] == f"bot {word(n)}" for n in range(400))
        assert all(found[f"user {word(n)}"][0][-1] == f"bot {word(n - 1)}" for n in range(1, 200))


def test_what_was_typed_on_request_is_masked_in_every_later_history(make_project):
    table = said(
        *("user: Quiero transferir", "bot: Ingresa tu contraseña.", "bot: Nadie más la verá."),
        *("user: ya", "user: girasol#77", "system: ¿Cuál es tu número de cuenta?"),
        "user: 00731945",
        *(f"{who}: {who} {word(n)}" for n in range(7) for who in ("bot", "user")),
    )
    project = make_project(files={"a.csv": as_csv(table)})
    ingest(project, paths=["a.csv"])
    assert {"[SECRET_1]", "[ACCOUNT_1]"} < set(counts(project))
    assert not [raw for raw in ("girasol", "00731945") if raw in str(stored(project))]


@pytest.mark.parametrize("order", [1, -1], ids=["appended", "newest first"])
def test_a_growing_log_counts_each_question_once(make_project, order):
    project = make_project()
    new = []
    for size in (3, 6, 8, 8):
        (project.root / "a.csv").write_bytes(as_csv(rows()[:size][::order]))
        result = ingest(project, paths=["a.csv"])
        new.append(result.questions)
    assert new == [2, 2, 0, 0]
    assert (result.records, result.unknown, result.malformed) == (0, 0, 0)
    masked = {"[SECRET_1]" if text == "girasol#77" else text: 1 for text in EXCHANGES}
    assert counts(project) == masked
    assert Workspace(project).logs.reread(paths=["a.csv"]).logs[0].unmatched == 0


@pytest.mark.parametrize(
    ("names", "user", "bot"),
    [
        (("session", "role", "text", "ts"), "A", "B"),
        ((None, "emisor", "mensaje", None), "1", "2"),
        (("session", "lado", "mensaje", "ts"), "marta.soto@correo.cl", "canal7"),
        (("session", "author", "content", "ts"), "msoto", "Bot"),
        (("session", "role", "content", "ts"), "user", "vendedor"),
        (("session", "message_type", "content", "ts"), "0", "1"),
        ((None, "Nombre", "Mensaje", None), "msoto", "Bot"),
    ],
)
def test_unknown_speakers_stop_the_log_with_a_mapping_that_works(reading, names, user, bot):
    table = rows(sorted(TALK, key=lambda row: row[0]), names, user, bot)
    with pytest.raises(UnknownSpeakers) as stop:
        reading(table, as_csv)
    remedy = stop.value.naming_the_bot(str).remedy
    fields = tomllib.loads(remedy.split("\n\n")[1])["ingest"]["fields"]
    assert "soto" not in remedy
    assert fields["bot_speakers"] == [bot]
    assert set(exchanges(reading(table, as_csv, **fields)[0])) == set(EXCHANGES)


def test_such_a_log_stores_nothing_and_its_speakers_are_masked(make_project):
    project = make_project(files={"a.csv": as_csv(rows(user="x", bot="marta.soto@correo.cl"))})
    with pytest.raises(LogError, match=r'(?s)told apart.*bot_speakers = \["\[EMAIL_1\]"\]'):
        ingest(project, paths=["a.csv"])
    assert not stored(project)


def test_an_empty_speaker_makes_every_row_a_question(reading):
    table = rows(user="A", bot="B", talk=sorted(TALK, key=lambda row: row[0]))
    with pytest.raises(UnknownSpeakers):
        reading(table)
    assert len(reading(table, speaker="")[0]) == len(TALK)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("role", ("user", "agent")),
        ("type", ("bot", "human")),
        ("from", ("web", "app")),
        ("event", ("chat", "search")),
    ],
)
def test_a_log_of_exchanges_may_have_such_a_column_for_another_purpose(reading, column, values):
    table = [
        {"session": "s", column: values[n % 2], "message": word(n), "response": "Sí."}
        for n in range(6)
    ]
    assert exchanges(reading(table)[0]) == {word(n): ([], "Sí.") for n in range(6)}


def test_in_a_log_of_exchanges_a_request_is_the_history_of_its_reply(reading):
    table = [
        {"session": "a", "question": "Quiero transferir", "answer": "Ingresa tu contraseña"},
        {"session": "b", "question": "horarios", "answer": "De 9 a 14."},
        {"session": "a", "question": "girasol", "answer": "Listo."},
    ]
    histories = [history for history, _ in exchanges(reading(table)[0]).values()]
    assert histories == [[], [], ["Ingresa tu contraseña"]]


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        ("pregunta", "rol", ("admin", "cliente") * 3),
        ("mensaje", "origen", ("chatbot",) * 6),
        ("mensaje", "origen", ("web", "web", "app", "app", "web", "tienda")),
        ("text", "sender", tuple("abcdef")),
    ],
)
def test_a_list_of_questions_may_have_such_a_column_too(reading, name, column, values):
    table = [{column: value, name: word(n)} for n, value in enumerate(values)]
    assert exchanges(reading(table)[0]) == {word(n): ([], None) for n in range(6)}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"user": "¿Venden pan?", "assistant": "Sí."}, ("¿Venden pan?", "Sí.", None)),
        ({"Usuario": "¿Pan?", "Bot": "Hay", "user_id": "u1"}, ("¿Pan?", "Hay", "u1")),
        ({"usuario": "quiero pan", "respuesta": "Hay."}, ("quiero pan", "Hay.", None)),
        ({"user": "u1", "question": "¿Hay?", "bot": "ventas"}, ("¿Hay?", None, "u1")),
        ({"user": "María de la Luz", "respuesta": "Hay pan."}, None),
        ({"user": "u1", "bot": "ventas", "dice": "¿Hay pan?"}, None),
    ],
)
def test_user_holds_the_question_or_an_id(reading, row, expected):
    found = [(call.question, call.answer, call.user) for call in reading([row])[0]]
    assert found == ([expected] if expected else [])


def test_a_later_mapping_reads_the_records_that_gave_no_question(make_project):
    files = {"a.jsonl": jsonl(*said("agent: ¿Abren hoy?", "bot: Sí.", "user: Soy de ventas."))}
    assert ingest(make_project(files=files), paths=["a.jsonl"]).questions == 1
    project = make_project('[ingest.fields]\nuser_speakers = ["agent"]', files)
    assert [ingest(project, paths=["a.jsonl"]).questions for _ in range(2)] == [1, 0]
    assert counts(project) == {"¿Abren hoy?": 1, "Soy de ventas.": 1}
