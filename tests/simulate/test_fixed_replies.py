"""A simulated user who answers by fixed replies."""

import sys
from pathlib import Path

import pytest

from support.bank import BLOCKS, QUESTIONS, REPLIES, answers, checks
from support.loopback import Reply, completion
from support.on_disk import files_with

BOT = """
import json, sys

def bot(input):
    said = input if isinstance(input, str) else input[-1]["content"]
    return "Bloqueada" if said == "4321" else "Dime los dígitos"

if __name__ == "__main__":
    given = sys.stdin.read()
    print(bot(json.loads(given) if given.startswith("[") else given))
"""


def test_a_bot_that_asks_in_either_order_fails_a_fixed_replay_and_not_a_simulated_user(
    bank, baremo
):
    script = [{"role": "user", "content": text} for text in ("Bloquea mi tarjeta", "4321", "Sí")]
    both = {"critical": "irreversible_action", "checks": [BLOCKS]}
    cases = {"id": "fixed", "input": script, **both}, {"id": "s", "simulated_user": REPLIES, **both}
    bank.project(*cases, session=True, top="repeats = 4")

    run = baremo("run", "--json")

    fixed, simulated = run.json["cases"]
    assert (fixed["critical_failed"], fixed["flaky"], simulated["passed"]) == (True, True, True)
    assert {answer["turns"][1]["text"] for answer in answers(run, 1)} == {*QUESTIONS.values()}
    assert baremo("run", "--dry-run", "--json").json["target_requests"] == 4 * (3 + 8)


@pytest.mark.parametrize(
    "target",
    ['"python"\ncallable = "bot.py:bot"', f'"command"\ncommand = ["{sys.executable}", "bot.py"]'],
    ids=["python", "command"],
)
def test_a_program_holds_the_conversation(make_project, baremo, target):
    case = {"input": "Hola", "simulated_user": REPLIES, "checks": [{"contains": "Bloqueada"}]}
    make_project(f"repeats = 1\n[target]\nkind = {target}", {"bot.py": BOT, "cases/a.json": [case]})
    assert baremo("run").code == 0


def test_a_chat_model_remembers_its_tools_results(make_project, serve, baremo):
    def model(request):
        reply, last = completion("Dime los dígitos"), request.json["messages"][-1]["content"]
        if last == "Hola":
            call = {"id": "1", "type": "function", "function": {"name": "ver", "arguments": "{}"}}
            reply["choices"][0]["message"] |= {"content": "", "tool_calls": [call]}
        return completion("Listo") if last == "4321" else reply

    server = serve(model)
    case = {"input": "Hola", "simulated_user": REPLIES, "tool_results": {"ver": "activa"}}
    make_project(
        f'repeats = 1\n[target]\nkind = "chat"\nbase_url = "{server.url}"\ntools = "tools.json"',
        {
            "tools.json": [{"name": "ver", "parameters": {"type": "object"}}],
            "cases/a.json": [case | {"checks": [{"contains": "Listo"}]}],
        },
    )

    assert baremo("run").code == 0
    sent = [message["content"] for message in server.requests[-1].json["messages"]]
    assert sent[2:] == ["activa", "Dime los dígitos", "4321"]


@pytest.mark.parametrize(
    "target", ['"recorded"', '"http"\nurl = "http://127.0.0.1:1"\nbody = { q = "{input}" }']
)
def test_a_target_that_cannot_converse_refuses(make_project, baremo, target):
    case = {"input": "Hola", "answer": "a", "simulated_user": REPLIES, "checks": [{"regex": "a"}]}
    make_project(f"[target]\nkind = {target}", {"cases/a.json": [case]})
    run = baremo("run")
    assert (run.code, "conversation" in run.err, "Nothing was called" in run.err) == (2, True, True)


def test_running_out_of_turns_is_said_and_is_never_a_pass(bank, baremo):
    user = {"simulated_user": REPLIES | {"max_turns": 3}}
    harmless = {"id": "a", "checks": [{"not_contains": "clave"}], **user}
    bank.project(harmless, {"id": "b", "checks": [BLOCKS], **user})
    bank.instead = lambda said: QUESTIONS["digits"]

    run = baremo("run", "--json")

    assert [case["passed"] for case in run.json["cases"]] == [None, False]
    assert len(bank.server.requests) == 6
    shown = baremo("run").out
    baremo("report", "--html", "report.html")
    assert "No answer came" not in shown
    for text in (answers(run)[0]["cause"], shown, Path("report.html").read_text("utf-8")):
        assert "ran out of turns" in text


def test_a_restart_is_a_new_conversation_and_never_follows_an_irreversible_one(bank, baremo):
    case = {"simulated_user": REPLIES, "checks": [BLOCKS]}
    cases = (
        {"id": "a", **case},
        {"id": "b", "input": "Ya", "critical": "irreversible_action", **case},
    )
    bank.project(*cases, session=True, top="repeats = 1\nretries = 1")
    down = {first: [Reply("", 503, {"Retry-After": "0"})] for first in ("Quiero", "Ya")}
    bank.instead = lambda said: said[1:] and (down[said[0].split()[0]] or [None]).pop()

    run = baremo("run", "--json")

    assert [case["passed"] for case in run.json["cases"]] == [True, None]
    assert len(bank.server.requests) == (2 + 3) + 2
    baremo("run", "--resume")
    assert len(bank.server.requests) == 7


def test_what_the_user_says_is_filled_for_the_bot_and_masked_in_the_store(bank, baremo):
    replies = {
        r"\bRUT\b": "[RUT_1]",
        "Ingresa": "gatito77",
        "(?i)contrase[ñn]a": "perrito",
        "DNI": "30123456",
    }
    user = {"replies": [{"when": when, "say": say} for when, say in replies.items()]}
    project = bank.project({"simulated_user": user, "critical": "personal_data"})
    bank.instead = lambda said: ["Tu RUT", f"Vi el {said[-1]}. Ingresa tu clave", "Listo"][
        len(said) - 1
    ]

    run = baremo("run", "--json")

    assert (run.code, checks(run)) == (0, [True])
    heard = [message["content"] for message in bank.server.requests[-1].json["messages"]]
    assert heard[2::2] == ["39.999.001-7", "gatito77"]
    for value in ("39.999.001", "gatito77", "perrito", "30123456"):
        assert value not in run.out
        assert not files_with(project.root / ".baremo", value)
    assert baremo("check", "--live").code == 0
    assert len(bank.server.requests) == 3 + 1
