"""A bot that demands everything at once, reached from the config alone."""

import json
import threading
from collections import defaultdict

import pytest

from support.asking import http_config
from support.loopback import Reply
from support.wire import Streamed

CONFIG = """
repeats = 2
[target]
kind = "http"
url = "{url}/clientes/{{vars.cliente}}/chat"
params = {{ canal = "qa", key = "${{BOT_KEY}}" }}
headers = {{ X-Session = "{{session_id}}" }}
body = {{ mensaje = "{{input}}" }}
answer = "texto"
context = "fuentes"
tool_calls = "acciones"
ca_bundle = "../ca.pem"
client_cert = "../client.pem"
client_key = "../client.key"
proxy = "{proxy}"
requests_per_minute = 6000
[target.auth]
token_url = "{url}/token"
client_id = "qa"
client_secret = "${{BOT_SECRET}}"
"""
CASES = """
- id: saldo
  input:
    - {role: user, content: Hola}
    - {role: assistant, content: Dime}
    - {role: user, content: Mi saldo}
  vars: {cliente: a/1}
  checks:
    - contains: turno 2
    - calls_tool: {name: saldo, arguments: {cliente: a%2F1}}
    - not_calls_tool: transferir
    - max_seconds: 30
"""


class Agent:
    """A token serves two requests. The bot counts each session's turns and echoes its secrets."""

    def __init__(self):
        self._uses = {}
        self._turns = defaultdict(int)
        self._lock = threading.Lock()

    def __call__(self, request):
        with self._lock:
            if request.path == "/token":
                token = f"ficha-{len(self._uses)}-de-acceso"
                self._uses[f"Bearer {token}"] = 2
                return Reply(json.dumps({"access_token": token}))
            login = request.headers["Authorization"]
            if not self._uses.get(login) or not request.path.endswith("canal=qa&key=llave-del-bot"):
                return Reply("", 401)
            self._uses[login] -= 1
            self._turns[request.headers["X-Session"]] += 1
            turn = self._turns[request.headers["X-Session"]]
        call = {"name": "saldo", "arguments": {"cliente": request.path.split("/")[2]}, "result": 10}
        events = [
            {"fuentes": [f"Ficha de 12.345.678-5, {login}"]},
            {"texto": "turno "},
            {"texto": f"{turn}, con llave-del-bot"},
            {"type": "done", "acciones": [call]},
        ]
        return Streamed(f"data: {json.dumps(event)}\n\n" for event in events)


@pytest.fixture
def project(make_project, wire, company, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "llave-del-bot")
    monkeypatch.setenv("BOT_SECRET", "secreto-del-cliente")
    agent = wire(Agent(), company.server_tls(demands_certificate=True))
    proxy = wire(lambda request: None)
    return make_project(CONFIG.format(url=agent.url, proxy=proxy.url), {"cases/set.yaml": CASES})


def test_a_run_passes_and_keeps_no_secret(project, baremo):
    run = baremo("run", "--json")
    assert (run.code, run.json["missing"]) == (0, 0), run.out
    stored = baremo("sql", "SELECT * FROM answers", "--json")
    assert all(row["first_token_seconds"] > 0 for row in stored.json) and len(stored.json) == 2
    for private in ("llave-del-bot", "secreto-del-cliente", "de-acceso", "12.345.678"):
        assert private not in run.out + run.err + stored.out


def test_a_live_check_shows_what_was_read_masked(project, baremo):
    shown = baremo("check", "--live")
    assert shown.code == 0
    for part in ("turno 1, con ${BOT_KEY}", "Ficha de [RUT_1]", 'saldo {"cliente"', "first token"):
        assert part in shown.out


def test_a_live_check_makes_one_harmless_call_and_names_the_likely_path(
    make_project, serve, baremo
):
    bot = serve(lambda request: {"data": {"reply": "Hola"}})
    cases = [{"input": "Borra todo", "critical": "irreversible_action", "checks": ["is_json"]}]
    make_project(http_config(bot.url, 'answer = "answer"'), {"cases/set.json": cases})
    shown = baremo("check", "--live", "--json")
    assert shown.code == 2 and 'answer = "data.reply"' in shown.json["live"]["missing"]
    assert [request.json for request in bot.requests] == [{"question": "Hello"}]


def test_a_live_check_advises_on_context_and_tools(make_project, serve, baremo):
    bot = serve(lambda request: {"answer": "a", "sources": ["b"]})
    cases = [{"input": "Hola", "checks": ["is_json"]}]
    make_project(http_config(bot.url, 'tool_calls = "calls"'), {"cases/set.json": cases})
    on_context, on_tools = baremo("check", "--live", "--json").json["live"]["advice"]
    assert 'context = "sources"' in on_context and 'tool_calls = "calls?"' in on_tools


def test_a_tool_check_on_unseen_calls_is_a_config_error(make_project, serve, baremo):
    bot = serve(lambda request: {"answer": "a"})
    cases = [{"input": "Hola", "checks": [{"not_calls_tool": "pay"}]}]
    make_project(http_config(bot.url), {"cases/set.json": cases})
    run = baremo("run")
    assert run.code == 2 and "cannot be seen" in run.err and not bot.requests
