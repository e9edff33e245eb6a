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


def test_a_mended_bot_can_pass_it_and_erasure_reaches_it(bank, baremo):
    replies = {"replies": [{"when": "dígitos", "say": "4321, RUT 12.345.678-5"}]}
    checks = [BLOCKS, {"tool_order": ["verificar", "bloquear"]}]
    bank.project(
        {"id": "c", "simulated_user": replies, "checks": checks, "expected_sources": ["a.md"]}
    )
    bank.instead = lambda said: [QUESTIONS["digits"], AT_ONCE][len(said) - 1]
    baremo("run")

    frozen = baremo("cases", "freeze", "c", "--json").json

    assert frozen["left_out"] == ["tool_order", "expected_sources"]
    assert "Masking put [RUT_1] in" in frozen["flags"][0]
    bank.instead = lambda said: None
    assert baremo("run", "--case", "c-frozen", "--json").json["cases"][0]["passed"]
    erased = baremo("forget", "--case", "c", "--json").json
    assert (erased["case_ids"], erased["files"]) == (["c", "c-frozen"], [frozen["file"]])
