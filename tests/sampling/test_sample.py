import pytest

from baremo.app.workspace import Workspace
from baremo.cases.load import load_set
from baremo.stages.sample.noise import is_noise
from baremo.stages.sample.picks import Question, pick
from baremo.stages.sample.similarity import near_duplicates
from support.logs import assistant, chat, ingest, jsonl, user

DELIVERY = "¿Cuánto demora el despacho a regiones?"
RETURNS = "Quiero devolver una compra"
INVOICE = "Necesito factura para mi empresa"
HOURS = "¿Abren los domingos?"
TRAFFIC = {
    "Hola!": 90,
    DELIVERY: 40,
    "hola, cuanto demora el despacho a regiones por favor": 15,
    "demora mucho el despacho?": 5,
    RETURNS: 25,
    INVOICE: 10,
    HOURS: 5,
}
RUBRIC = "[metrics]\nanswer_relevancy = true"


@pytest.fixture
def project(make_project):
    lines = [chat(text, f"Sobre: {text}") for text, count in TRAFFIC.items() for _ in range(count)]
    project = make_project(RUBRIC, {"log.jsonl": jsonl(*lines)})
    ingest(project, paths=["log.jsonl"])
    return project


def sample(project, **options):
    return Workspace(project).traffic.sample(**options)


def coverage(project, cases):
    return Workspace(project).traffic.coverage(cases)


def inputs(result):
    return [candidate.case.question for candidate in result.candidates]


def test_common_questions_come_first_and_say_what_they_stand_for(project, baremo):
    first, second = baremo("sample", "-n", 2, "--json").json["candidates"]
    assert (first["input"], first["traffic"], first["share"]) == (DELIVERY, 60, 0.6)
    assert (first["proposed"], "expected" in first) == (f"Sobre: {DELIVERY}", False)
    assert second["input"] in (RETURNS, INVOICE, HOURS)
    assert load_set(project) == []


def test_a_case_or_a_rejected_candidate_is_never_picked_again(project, baremo):
    (project.root / "cases").mkdir()
    (project.root / "cases" / "a.yaml").write_text("- input: QUIERO devolver una compra!", "utf-8")
    (rejected,) = sample(project, n=1).candidates
    Workspace(project).cases.reject([rejected.case.id])
    assert sorted(inputs(sample(project))) == sorted(["demora mucho el despacho?", INVOICE, HOURS])
    assert "Nothing new" in baremo("sample").out


def test_accepting_makes_the_logged_answer_the_reference_unless_it_was_disliked(make_project):
    follow_up = {"messages": [user(HOURS), assistant("Sí."), user("¿Y los feriados?")]}
    lines = jsonl(
        chat(RETURNS, "Tienes diez días."), chat(INVOICE, "Ni idea.", rating=0), follow_up
    )
    project = make_project(RUBRIC, {"log.jsonl": lines})
    ingest(project, paths=["log.jsonl"])
    assert inputs(sample(project, accept=True))[0] == INVOICE
    assert {case.question: (case.expected, len(case.messages)) for case in load_set(project)} == {
        RETURNS: (("Tienes diez días.",), 1),
        INVOICE: ((), 1),
        "¿Y los feriados?": ((), 3),
    }


def test_with_no_log_there_is_advice_and_no_store(make_project, baremo):
    project = make_project()
    assert "baremo ingest" in baremo("sample").out
    assert baremo("sample", "-n", 0).code == 2
    assert coverage(project, []) is None
    assert not project.store_folder.exists()


def test_coverage_gives_the_share_and_the_largest_gaps(project):
    assert coverage(project, []).share == 0
    sample(project, n=1, accept=True)
    found = coverage(project, load_set(project))
    assert (found.share, found.traffic) == (pytest.approx(0.6), 100)
    gaps = [(topic.example, topic.traffic) for topic in found.uncovered]
    assert gaps == [(RETURNS, 25), (INVOICE, 10), (HOURS, 5)]


def test_coverage_looks_at_the_last_days_of_the_logs(make_project):
    lines = jsonl(chat(HOURS, timestamp="2025-01-01"), chat(INVOICE, timestamp="2025-03-01"))
    project = make_project(files={"log.jsonl": lines})
    ingest(project, paths=["log.jsonl"])
    assert [topic.example for topic in coverage(project, []).uncovered] == [INVOICE]
    assert len(sample(project).candidates) == 2


def test_the_seed_alone_decides_between_equals():
    questions = [Question(text, 1) for text in (DELIVERY, RETURNS, INVOICE, HOURS)]
    assert pick(questions, 2, seed=3) == pick(questions, 2, seed=3)
    assert len({pick(questions, 1, seed=seed)[0].index for seed in range(8)}) > 1


@pytest.mark.parametrize(
    "text",
    [
        *("Holaaa!!", "buenas tardes, cómo estás?", "ya, muchas gracias", "Hola, soy [NAME_1]"),
        *("hello, how are you today?", "Ok, perfecto, gracias por la ayuda", "wenas", "buen día"),
        *("thanks a lot", "ok", "jajaja", "asdfgh", "???", "👍", "12345", "[RUT_1]", "test"),
    ],
)
def test_noise(text):
    assert is_noise(text)


@pytest.mark.parametrize(
    "text",
    [
        *("horario", "Hola, ¿tienen stock?", "no llegó", "sii pero el SII me cobra", "PDF"),
        *("refund?", "退货怎么办", "how do I pay", "https no funciona", "¿Cuál es mi nombre?"),
        *(
            "hijo",
            "How much is it?",
            "no está bien mi boleta",
            "is it free",
            "What is 2+2?",
            "¿cuánto es 3 por 4?",
            "what is my name?",
        ),
    ],
)
def test_not_noise(text):
    assert not is_noise(text)


def test_near_duplicates():
    texts = [
        "¿Dónde está mi pedido 1234?",
        DELIVERY,
        "hola donde esta mi pedido 98",
        "¿Cuánto cuesta el despacho a regiones?",
        "cuanto demora el despaho a regiones",
        "",
    ]
    assert near_duplicates(texts) == [[0, 2], [1, 4]]
