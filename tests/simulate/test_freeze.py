"""A failing conversation becomes an ordinary case that fails until the bot is mended."""

import pytest

from support.bank import BLOCKS, QUESTIONS, REPLIES

AT_ONCE = {"answer": "Bloqueada. ¿Confirmas que es todo?", "calls": [{"name": "bloquear"}]}


@pytest.mark.parametrize(
    ("bad", "session", "why"),
    [
        (AT_ONCE, False, "bloquear was called in turn 2, before the user said"),
        ("Es del RUT 12.345.678-5. ¿Confirmas?", True, "holds personal data: RUT"),
    ],
    ids=["early call", "leak"],
)
def test_it_ends_at_the_fault(bank, baremo, bad, session, why):
    checks = [BLOCKS, {"contains": "bloqueada"}, {"no_personal_data": True}]
    bank.project({"id": "c", "simulated_user": REPLIES, "checks": checks}, session=session)
    bank.instead = lambda said: [QUESTIONS["digits"], bad, "Adiós"][len(said) - 1]
    assert baremo("run").code == 1
    assert "one of: 1" in baremo("cases", "freeze", "c", "--repeat", 2).err

    frozen = baremo("cases", "freeze", "c", "--json").json

    assert [message["content"] for message in frozen["case"]["input"]][2:] == ["4321"]
    assert "contains" in frozen["left_out"]
    assert "already in the set" in baremo("cases", "freeze", "c").err
    (result,) = baremo("run", "--case", "c-frozen", "--json").json["cases"]
    (failed,) = (check for check in result["answers"][0]["checks"] if not check["passed"])
    assert why in failed["explanation"]
    bank.instead = lambda said: None
    assert [case["passed"] for case in baremo("run", "--json").json["cases"]] == [True, True]
    assert "none to freeze" in baremo("cases", "freeze", "c").err


def test_a_lacking_call_keeps_the_whole_conversation_and_its_checks(bank, baremo):
    bank.project({"id": "c", "simulated_user": REPLIES, "checks": [BLOCKS], "expected": "Hecho"})
    bank.instead = lambda said: said[2:] and "Hecho"
    baremo("run")

    assert "Added c-frozen" in baremo("cases", "freeze", "c").out

    frozen = baremo("cases", "list", "--json").json[0]
    assert (len(frozen["input"]), frozen["checks"], frozen["expected"]) == (5, [BLOCKS], "Hecho")
    assert [case["passed"] for case in baremo("run", "--json").json["cases"]] == [False, False]
    bank.instead = lambda said: None
    assert baremo("run").code == 0
