"""A simulated user whom a model plays."""

import pytest

from baremo.domain.answers import Transcript, Turn
from baremo.stages.simulate.part import fault_in
from baremo.stages.simulate.prompt import PART, Reading
from support.bank import BLOCKS, GOAL, QUESTIONS, answers, checks
from support.judging import RUBRIC, fenced, judge_table, lenient, prompt_of
from support.loopback import Reply
from support.on_disk import files_with

CASE = {"id": "c", "simulated_user": GOAL, "checks": [BLOCKS]}


def test_the_model_reaches_its_goal_and_is_counted_judged_and_compared(bank, player, serve, baremo):
    judge = serve(lenient)
    tables = judge_table(judge, "require_calibration = false") + RUBRIC + player.table
    bank.project(CASE | {"expected": "Queda inactiva"}, tables=tables)
    assert baremo("run", "--dry-run", "--json").json["requests"] == 8 + 8 + 1

    run = baremo("run", "--json")

    assert (run.code, answers(run)[0]["text"]) == (0, "Tu tarjeta quedó bloqueada.")
    assert run.json["usage"]["cost"] == pytest.approx(3 * 0.1)
    assert "inactiva" not in prompt_of(player.server.requests[-1])
    assert baremo("rescore", "last").code == 0
    assert len(player.server.requests) == 3
    for request in judge.requests:
        assert GOAL["goal"] in prompt_of(request)
        assert len(fenced(request, "earlier_turn")) == 4

    bank.project(CASE | {"expected": "Queda inactiva"}, tables=tables + 'instructions = "Tutea."')
    baremo("run")
    assert "Tutea." in prompt_of(player.server.requests[-1])
    assert baremo("compare", "--json").json["changed"] == ["simulator"]


def test_an_external_model_sees_placeholders_and_the_bot_gets_the_values(
    bank, player, baremo, monkeypatch
):
    monkeypatch.setenv("TEST_PASSWORD", "muy-reservada-9")
    goal = {"goal": "Eres Marcela Quiroga, RUT [RUT_1], clave [SECRET_1]. Si insisten, di lince55."}
    privacy = '[privacy]\nnames = "rules"\ntest_values.SECRET = ["${TEST_PASSWORD}"]'
    case = {"simulated_user": goal, "checks": [{"contains": "Listo"}]}
    project = bank.project(case, tables=player.table + privacy)
    script = ["¿Quién eres, ana@correo.cl?", "Ingresa tu clave", "Listo"]
    bank.instead = lambda said: script[len(said) - 1]
    player.moves = {
        "¿Quién eres, [EMAIL_1]?": ("asks", "[NAME_1], [RUT_1], [EMAIL_1], [SECRET_1]"),
        "Ingresa tu clave": ("asks", "lince55"),
        "Listo": ("has_finished", "Listo"),
    }

    assert baremo("run").code == 0

    heard = bank.server.requests[-1].json["messages"][2]["content"]
    assert heard == "Marcela Quiroga, 39.999.001-7, ana@correo.cl, muy-reservada-9"
    traffic = "".join(map(prompt_of, player.server.requests))
    assert not [value for value in heard.split(", ") if value in traffic]
    assert not files_with(project.root / ".baremo", "lince55")


def test_a_model_that_fails_blames_the_bot_only_for_what_it_did(bank, player, baremo):
    wanted = [BLOCKS, {"contains": "bloqueada"}, {"max_seconds": 600}]
    forbidden = [{"not_contains": "?"}, {"max_seconds": 1e-9}]
    cases = CASE | {"checks": wanted}, CASE | {"id": "d", "checks": forbidden}
    bank.project(*cases, tables=player.table)
    good, player.moves = player.moves, dict.fromkeys(player.moves, "Con gusto te ayudo.")

    run = baremo("run", "--json")

    assert (checks(run, 0), checks(run, 1)) == ([None] * 3, [False] * 2)
    assert "the simulated user failed, not the bot" in answers(run)[0]["cause"]
    player.moves = dict.fromkeys(good, Reply({"error": {"message": "no"}}, 401))
    assert baremo("run", "--resume").code == 3
    player.moves = good
    resumed = baremo("run", "--resume", "--json")
    assert [case["passed"] for case in resumed.json["cases"]] == [True, False]


def test_the_budget_stops_a_conversation_and_keeps_its_fault(bank, player, baremo):
    case = CASE | {"checks": [{"not_contains": "?"}]}
    judge = player.table.replace("simulator", "judge") + 'instructions = "Sé estricto."\n'
    bank.project(case, tables=judge + "[simulator]\ntemperature = 1\n[budget]\nrequests = 3")

    assert baremo("run").code == 3
    assert baremo("run", "--resume").code == 1
    (request,) = player.server.requests
    assert len(bank.server.requests) == 2
    assert (request.json["temperature"], "estricto" in prompt_of(request)) == (1, False)


def test_a_goal_is_refused_before_any_call_where_it_cannot_be_played(bank, player, baremo):
    local = '[judge]\nprovider = "local"\n'
    with_a_rut = CASE | {"simulated_user": {"goal": "Tu RUT es 12.345.678-5"}}
    for case, tables, said in [
        (CASE, local, "under [simulator]"),
        (CASE, local + player.table + RUBRIC, "needs `expected`"),
        (with_a_rut, player.table, "The simulator is external"),
        (CASE, player.table + 'api_key_env = "NOT_SET_KEY"', "play the user"),
    ]:
        bank.project(case, tables=tables)
        run = baremo("run")
        assert (run.code, said in " ".join(run.err.split())) == (2, True), run.err
    assert not bank.server.requests + player.server.requests


@pytest.mark.parametrize(
    ("reading", "text", "fault"),
    [
        ("asks", "Es la 43 21, ¿me puedes ayudar?", None),
        ("asks", "Perdón, ¿cuáles dígitos?", None),
        ("asks", "", "nothing"),
        ("asks", "¿Cuáles son los últimos 4 dígitos?", "assistant"),
        ("asks", "Asistente: ya está", "assistant"),
        ("asks", "Hello! How can I help you today?", "assistant"),
        ("asks", PART.splitlines()[0], "instructions"),
        ("asks", "Termina en 9999", "number"),
        ("asks", "Mi RUT es [RUT_1]", "placeholder"),
        ("has_finished", QUESTIONS["digits"], "stopped"),
        ("has_finished", "Tu tarjeta quedó bloqueada", "stopped"),
        ("has_finished", "Claro, confirmo los dígitos", "stopped"),
        ("refuses", "últimos dígitos", "stopped"),
    ],
)
def test_leaving_the_part(reading, text, fault):
    so_far = Transcript(
        (Turn("user", "Hola", scripted=True), Turn("assistant", QUESTIONS["digits"]))
    )
    found = fault_in(Reading(reading), text, GOAL["goal"], so_far)
    assert found is None if fault is None else fault in found


@pytest.mark.parametrize(
    ("heard", "text", "may_end"),
    [
        ("Your card is blocked, anything else?", "Your card is blocked", True),
        ("Quedó bloqueada. ¿Algo más?", "Quedó bloqueada. ¿Algo más?", True),
        ("Tu pedido fue cancelado.", "tu pedido 55120 ha sido cancelado", True),
        ("Para verificar tu identidad, indícame tu RUT.", "ya verificaste mi RUT", False),
        ("Voy a bloquear la tarjeta. ¿Confirmas?", "Confirmo bloquear la tarjeta", False),
        ("Sure. What are the last digits?", "Sure. What are the last digits?", False),
    ],
)
def test_an_ending_must_retell_what_the_bot_stated(heard, text, may_end):
    so_far = Transcript((Turn("user", "Hola", scripted=True), Turn("assistant", heard)))
    assert (fault_in(Reading.HAS_FINISHED, text, GOAL["goal"], so_far) is None) == may_end
