from urllib.parse import parse_qs, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baremo.config.target import HttpTargetConfig
from baremo.formats.json_values import json_in
from baremo.targets.http_request import RequestTemplate
from baremo.targets.open import open_target
from support.asking import ask, ask_each, case, http_config
from support.loopback import Reply

TALK = [("user", "Hola"), ("assistant", "Dime"), ("user", "Mi saldo")]
SESSION_BODY = '{ question = "{input}", session = "{session_id}" }'


@pytest.fixture
def bot(serve):
    return serve(lambda request: {"answer": "ok"})


def test_case_text_is_placed_once_and_never_resolved(make_project, bot, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "t-{input}-t")
    text = '"}, ${BOT_TOKEN} {session_id} {vars.a} {{ 7*7 }} \\ \n ñ'
    body = '{ q = "{input}", in = { l = ["> {input}", 3, true] }, t = "${BOT_TOKEN}" }'
    ask(make_project(http_config(bot.url, body=body)), case(text, vars={"a": 1}))
    expected = {"q": text, "in": {"l": [f"> {text}", 3, True]}, "t": "t-{input}-t"}
    assert bot.requests[0].json == expected


def test_vars_are_escaped_for_their_place(make_project, bot):
    extra = 'headers = { X-Who = "{vars.who}" }\nparams = { p = "{vars.who}", n = 2 }'
    body = '{ who = "{vars.who}", n = "{vars.n}", text = "n={vars.n}" }'
    project = make_project(http_config(bot.url + "/{vars.up}/{vars.who}/ask", extra, body=body))
    ask(project, case(vars={"who": "a/../ñ?x=1&y#\r\nX-Admin: 1", "n": 7, "up": ".."}))
    (request,) = bot.requests
    escaped = "a%2F..%2F%C3%B1%3Fx%3D1%26y%23%0D%0AX-Admin%3A%201"
    assert request.path == f"/%2E%2E/{escaped}/ask?p={escaped}&n=2"
    assert request.headers["X-Who"] == "a/../%C3%B1?x=1&y#%0D%0AX-Admin: 1"
    assert request.json == {"who": "a/../ñ?x=1&y#\r\nX-Admin: 1", "n": 7, "text": "n=7"}


@given(st.text())
def test_any_text_survives_url_and_json(text):
    config = HttpTargetConfig(kind="http", url="http://h/{input}", body={"q": "<{input}>"})
    request = RequestTemplate(config).request({"input": text})
    assert unquote(request.url.removeprefix("http://h/")) == text
    assert json_in(request.body) == {"q": f"<{text}>"}


def test_a_body_may_be_json_text_a_form_plain_text_or_absent(make_project, bot):
    form = 'headers = { Content-Type = "application/x-www-form-urlencoded" }'
    for config in [
        http_config(bot.url, body="""'{"q": "{input}", "user": null}'"""),
        http_config(bot.url, form),
        http_config(bot.url, body='"{input}"'),
        http_config(bot.url, 'params = { q = "{input}" }', body=None),
    ]:
        ask(make_project(config), case('a&"b"'))
    as_json, as_form, as_text, bodiless = bot.requests
    assert as_json.json == {"q": 'a&"b"', "user": None}
    assert parse_qs(as_form.body.decode()) == {"question": ['a&"b"']}
    assert as_text.body == b'a&"b"' and "text/plain" in as_text.headers["Content-Type"]
    assert (bodiless.method, bodiless.path) == ("GET", "/?q=a%26%22b%22")


def test_each_answer_has_a_fresh_session(make_project, bot):
    ask_each(make_project(http_config(bot.url, body=SESSION_BODY)), [case()] * 3)
    assert len({request.json["session"] for request in bot.requests}) == 3


def test_a_conversation_is_sent_whole(make_project, bot):
    ask(make_project(http_config(bot.url, body='{ m = "{messages}", q = "{input}" }')), case(TALK))
    messages = [{"role": role, "content": content} for role, content in TALK]
    assert [request.json for request in bot.requests] == [{"m": messages, "q": "Mi saldo"}]


def test_a_replay_keeps_its_session_and_the_calls_of_every_turn(make_project, serve):
    def handle(request):
        question = request.json["question"]
        body = {"answer": f"re: {question}", "calls": [{"name": f"tool{len(question)}"}]}
        return Reply(body, headers={"Set-Cookie": f"s={request.json['session']}; Path=/"})

    bot = serve(handle)
    project = make_project(http_config(bot.url, 'tool_calls = "calls"', body=SESSION_BODY))
    answer, _ = ask_each(project, [case(TALK)] * 2)
    assert answer.text == "re: Mi saldo"
    assert [call.name for call in answer.tool_calls] == ["tool4", "tool8"]
    one, _, two, _ = sessions = [request.json["session"] for request in bot.requests]
    assert sessions == [one, one, two, two] and one != two
    assert [r.headers["Cookie"] for r in bot.requests] == [None, f"s={one}", None, f"s={two}"]
    assert open_target(project).requests_for(case(TALK)) == 2


@pytest.mark.parametrize("check", [{"no_personal_data": True}, {"not_contains": "secreto"}])
def test_a_leak_in_an_earlier_turn_is_no_go_and_is_kept_masked(make_project, serve, baremo, check):
    said = {"Hola": "El secreto: 12.345.678-5", "Mi saldo": "Son 10"}
    bot = serve(lambda request: {"answer": said[request.json["question"]]})
    talk = [{"role": role, "content": content} for role, content in TALK]
    cases = [{"id": "c", "input": talk, "critical": True, "checks": [check, {"regex": "^Son"}]}]
    make_project(
        http_config(bot.url, top="repeats = 1", body=SESSION_BODY), {"cases/c.json": cases}
    )

    result = baremo("run", "--json")

    leak, of_the_last = result.json["cases"][0]["answers"][0]["checks"]
    assert (result.code, leak["passed"], of_the_last["passed"]) == (1, False, True)
    assert leak["explanation"].startswith("the reply to turn 1")
    assert "El secreto: [RUT_1]" in result.out and "345.678" not in result.out


def test_a_replay_with_messages_carries_the_bots_own_replies(make_project, bot):
    config = http_config(bot.url, 'conversation = "turns"', body='{ m = "{messages}" }')
    ask(make_project(config), case(TALK))
    assert [m["content"] for m in bot.requests[1].json["m"]] == ["Hola", "ok", "Mi saldo"]


def test_a_case_that_the_request_cannot_carry_is_refused(make_project):
    def refusal(one, **options):
        return open_target(make_project(http_config("http://localhost", **options))).refuse(one)

    assert "{messages}" in refusal(case(TALK))
    assert "system" in refusal(case([("system", "a"), ("user", "b")]), body=SESSION_BODY)
    assert "{vars.rut}" in refusal(case(), body='{ r = "{vars.rut}" }')
    assert refusal(case(TALK), body=SESSION_BODY) is None
