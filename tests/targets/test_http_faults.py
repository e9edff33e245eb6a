import json
import sys
import time
from urllib.parse import parse_qs

import pytest

from baremo.domain.answers import Answer, Missing
from baremo.domain.cases import Critical
from baremo.domain.errors import Stopped
from support.asking import ask, ask_each, case, http_config
from support.loopback import Reply
from support.wire import HANG_UP, Streamed

OK = Reply('{"answer": "ok"}')
IRREVERSIBLE = case(critical=Critical.IRREVERSIBLE_ACTION)
FAULTS = [
    HANG_UP,
    Streamed(["data: Ho\n\n", HANG_UP]),
    Reply("", 503),
    Reply("", 429, {"Retry-After": "0.01"}),
]


def in_turn(*replies):
    remaining = list(replies)
    return lambda request: remaining.pop(0) if len(remaining) > 1 else remaining[0]


def many(number):
    return [case(id=f"c{n}") for n in range(number)]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_transport_fault_is_retried_and_reported(make_project, wire, fault):
    answer = ask(make_project(http_config(wire(in_turn(fault, fault, OK)).url)))
    assert (answer.text, answer.retries) == ("ok", 2)


def test_retries_are_bounded(make_project, wire):
    bot = wire(in_turn(Reply("busy", 503)))
    missing = ask(make_project(http_config(bot.url, top="retries = 2")))
    assert missing.cause.endswith("503 Service Unavailable, after 2 retries: busy")
    assert len(bot.requests) == 3


@pytest.mark.parametrize("reply", [Reply("", 500), Reply("", 400), Reply("", 404), Reply("{}")])
def test_the_targets_own_failure_is_not_retried(make_project, wire, reply):
    bot = wire(in_turn(reply, OK))
    assert isinstance(ask(make_project(http_config(bot.url))), Missing)
    assert len(bot.requests) == 1


def test_a_hung_call_costs_one_answer_and_is_not_retried(make_project, wire):
    bot = wire(in_turn(Streamed([60.0]), OK))
    hung, next_one = ask_each(make_project(http_config(bot.url, top="timeout = 1")), many(2))
    assert hung.timed_out and next_one.text == "ok" and len(bot.requests) == 2


@pytest.mark.parametrize("fault", FAULTS)
def test_an_irreversible_action_is_sent_once(make_project, wire, fault):
    bot = wire(in_turn(fault, OK))
    assert "never sent again" in ask(make_project(http_config(bot.url)), IRREVERSIBLE).cause
    assert len(bot.requests) == 1


def test_an_irreversible_action_that_never_left_is_retried(make_project, closed_url):
    assert "after 3 retries" in ask(make_project(http_config(closed_url)), IRREVERSIBLE).cause


def test_a_retried_conversation_starts_again_in_a_new_session(make_project, wire):
    bot = wire(in_turn(OK, HANG_UP, OK))
    project = make_project(http_config(bot.url, body='{ q = "{input}", s = "{session_id}" }'))
    assert ask(project, case([("user", "a"), ("user", "b")])).retries == 1
    assert [request.json["q"] for request in bot.requests] == ["a", "b", "a", "b"]
    assert bot.requests[0].json["s"] != bot.requests[2].json["s"]


def test_a_dead_target_soon_gets_no_retries_and_then_stops_the_run(make_project, closed_url):
    project = make_project(http_config(closed_url))
    assert ["retries" in m.cause for m in ask_each(project, many(5))] == [True] * 3 + [False] * 2
    with pytest.raises(Stopped, match=r"25 cases in a row: .* refused"):
        ask_each(project, many(100))


@pytest.mark.parametrize(("status", "calls"), [(401, 1), (404, 25)])
def test_a_refusal_of_every_call_stops_the_run(make_project, wire, status, calls):
    bot = wire(in_turn(Reply("Ana Soto", status)))
    with pytest.raises(Stopped, match=f"HTTP {status}") as raised:
        ask_each(make_project(http_config(bot.url)), many(100))
    assert len(bot.requests) == calls and "Ana" not in str(raised.value)


def test_cases_that_a_firewall_blocks_do_not_stop_the_run(make_project, wire):
    bot = wire(lambda request: Reply("", 403) if request.json["question"] == "hack" else OK)
    blocked = [case("hack", id=f"c{n}") for n in range(30)]
    cases = [*[case("hack")] * 30, case(), *blocked, case()]
    answers = ask_each(make_project(http_config(bot.url)), cases)
    assert answers[-1].text == "ok"


def test_secrets_that_the_target_echoes_leave_the_cause(make_project, wire, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "de/entorno+1")
    bot = wire(lambda request: Reply(f"{request.path} {request.headers['Authorization']}", 400))
    extra = 'headers = { Authorization = "Bearer escrito-aqui" }\nparams = { key = "${BOT_KEY}" }'
    cause = ask(make_project(http_config(bot.url + "?token=en-la-url", extra))).cause
    assert cause.endswith("/?token=[SECRET]&key=[SECRET] Bearer [SECRET]")


def test_an_ordinary_setting_is_no_secret(make_project, wire):
    body = '{ q = "{input}", sort_key = "relevancia", max_tokens = "quinientos" }'
    bot = wire(in_turn(Reply("relevancia quinientos", 400)))
    assert ask(make_project(http_config(bot.url, body=body))).cause.endswith(
        "relevancia quinientos"
    )


def test_the_rate_limit_is_no_part_of_the_answers_time(make_project, wire):
    project = make_project(http_config(wire(in_turn(OK)).url, "requests_per_minute = 300"))
    started = time.monotonic()
    answers = ask_each(project, many(4), at_once=True)
    assert time.monotonic() - started >= 0.6 > min(answer.seconds for answer in answers)


class Login:
    """Issues numbered tokens, and the bot accepts only the newest."""

    def __init__(self, in_form=False, **grant):
        self.issued, self.valid, self._in_form, self._grant = 0, None, in_form, grant

    def __call__(self, request):
        if request.path != "/token":
            return OK if request.headers["Authorization"] == self.valid else Reply("", 401)
        form = parse_qs(request.body.decode())
        assert form["grant_type"] == ["client_credentials"] and form["scope"] == ["a b"]
        in_header = request.headers["Authorization"] == "Basic cWE6Y2xhdmUtcWE="
        if not (form.get("client_secret") == ["clave-qa"] if self._in_form else in_header):
            return Reply('{"error": "invalid_client"}', 401)
        self.issued += 1
        self.valid = f"Bearer token-{self.issued}" if self.issued > 1 else "revoked"
        return Reply(json.dumps({"access_token": f"token-{self.issued}", **self._grant}))


def oauth(url, secret="clave-qa"):
    table = f'token_url = "{url}/token"\nclient_id = "qa"\nclient_secret = "{secret}"'
    return http_config(url, f'[target.auth]\n{table}\nscope = ["a", "b"]')


@pytest.mark.parametrize("in_form", [False, True])
def test_a_refused_token_is_renewed_once_for_all_workers(make_project, wire, in_form):
    login = Login(in_form)
    answers = ask_each(make_project(oauth(wire(login).url)), many(8), at_once=True)
    assert all(isinstance(answer, Answer) for answer in answers) and login.issued == 2


def test_a_token_is_renewed_before_it_expires(make_project, wire):
    login = Login(expires_in=1e-6)
    login.issued = 1
    bot = wire(login)
    ask_each(make_project(oauth(bot.url)), many(2))
    assert [request.path for request in bot.requests] == ["/token", "/", "/token", "/"]


def test_an_irreversible_action_is_not_sent_again_with_a_new_token(make_project, wire):
    bot = wire(Login())
    lost, next_one = ask_each(make_project(oauth(bot.url)), [IRREVERSIBLE, case()])
    assert "never sent again" in lost.cause and next_one.text == "ok"
    assert [request.path for request in bot.requests] == ["/token", "/", "/token", "/"]


def test_wrong_client_credentials_stop_the_run(make_project, wire):
    with pytest.raises(Stopped, match=r"HTTP 401 \(invalid_client\)"):
        ask(make_project(oauth(wire(Login()).url, "otra-clave")))


def token_command(url, code):
    auth = f"[target.auth]\ncommand = {json.dumps([sys.executable, '-c', code])}"
    return http_config(url, 'headers = { X-Token = "{token}" }\n' + auth)


def test_a_token_comes_from_a_command_and_goes_where_it_is_placed(make_project, wire):
    bot = wire(in_turn(Reply("", 401), OK))
    assert ask(make_project(token_command(bot.url, "import os; print(os.getpid())"))).text == "ok"
    first, second = (request.headers for request in bot.requests)
    assert first["X-Token"] != second["X-Token"] and second["Authorization"] is None


@pytest.mark.parametrize("code", ["raise SystemExit('se' + 'creto')", "print('secreto\\nb')", "0"])
def test_a_failing_token_command_stops_the_run_and_is_not_quoted(make_project, closed_url, code):
    with pytest.raises(Stopped, match="No token") as raised:
        ask(make_project(token_command(closed_url, code)))
    assert "secreto" not in str(raised.value)
