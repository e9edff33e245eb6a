"""What counts as an answer, in every protocol and from every kind of target."""

import json
import sys
from pathlib import Path

import pytest

from baremo.domain.answers import Missing, ToolCall
from support.asking import ask, case, checked, http_config
from support.loopback import Reply
from support.protocols import ARGUMENTS, PROTOCOLS, Protocol, ag_ui, whole_responses
from support.wire import Streamed

PIECES = ["No ", "lo ", "sé."]
NO_RETRIES = "retries = 0"


@pytest.fixture
def given(make_project, wire):
    def answer(reply, extra="", one=None):
        reply = Protocol(reply).reply() if isinstance(reply, list) else reply
        return ask(make_project(http_config(wire(lambda _: reply).url, extra, NO_RETRIES)), one)

    return answer


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("ag-ui", "no_go"),
        ("cut-reply", "inconclusive"),
        ("data-stream", "no_go"),
        ("empty", "inconclusive"),
        ("replace", "no_go"),
        ("think", "no_go"),
        ("unknown-finish", "inconclusive"),
    ],
)
def test_a_broken_bot_is_not_go(make_project, serve, baremo, name, verdict):
    saved = json.loads((Path(__file__).parent / "replies" / f"{name}.json").read_text("utf-8"))
    url = serve(lambda _: Reply(saved["reply"]["body"], headers=saved["reply"]["headers"])).url
    config = http_config(url, 'answer = "answer"' * ("answer" in saved["target"]), NO_RETRIES)
    if saved["target"]["kind"] == "chat":
        config = f'{NO_RETRIES}\n[target]\nkind = "chat"\nbase_url = "{url}/v1"\nmodel = "m"'
    make_project(config, {"cases/set.json": [saved["case"]]})
    assert baremo("run", "--json").json["verdict"] == verdict


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_only_what_was_said_is_the_answer(given, protocol):
    sent = protocol(PIECES)
    assert given(sent.reply()).text == "No lo sé."
    if sent.shows_calls:
        answer = given(sent.reply(), sent.shows_calls, checked("calls_tool", "policy"))
        assert answer.text == "No lo sé."
        assert [(call.name, call.arguments) for call in answer.tool_calls] == [
            ("policy", ARGUMENTS)
        ]


@pytest.mark.parametrize("protocol", [p for p in PROTOCOLS if p(PIECES).shows_calls])
def test_a_tool_call_alone_is_an_answer(given, protocol):
    sent = protocol([])
    answer = given(sent.reply(), sent.shows_calls, checked("calls_tool", "policy"))
    assert (answer.text, answer.tool_calls[0].name) == ("", "policy")


def test_a_path_into_every_event_joins_only_the_text(given):
    assert given(ag_ui(PIECES).reply(), 'answer = "delta"').text == "No lo sé."


def test_a_responses_status_is_not_its_answer(given):
    missing = given(whole_responses(PIECES).reply(), 'answer = "status"')
    assert "remove `answer`" in missing.cause


def test_a_stream_that_cannot_be_told_apart_asks_for_the_event(given):
    events = [{"type": "borrador", "text": "30 días"}, {"type": "salida", "text": "No."}, "[DONE]"]
    assert '"borrador", "salida"' in given(events).cause and "answer_event" in given(events).cause
    assert given(events, 'answer_event = "salida"').text == "No."


def test_thinking_is_taken_out_wherever_its_tags_are_split(given):
    events = [{"token": token} for token in ("<thi", "nk>30 días</th", "ink>", "No.")]
    assert given([*events, "[DONE]"]).text == "No."
    assert "thinking" in given([*events[:2], "[DONE]"]).cause


@pytest.mark.parametrize(
    "last",
    [
        {"type": "RUN_ERROR", "message": "overloaded"},
        {"type": "response.incomplete"},
        {"type": "done", "finish_reason": "length"},
        {"type": "done", "reason": "max_tokens"},
        {"type": "finish", "finishReason": "content-filter"},
        {"type": "abort"},
        "[ERROR] overloaded",
        {"event": "workflow_finished", "data": {"status": "failed"}},
        {"done": True, "done_reason": "load"},
    ],
)
def test_a_stream_that_ends_badly_is_missing(given, last):
    assert isinstance(given([{"text": "El cupón es VER"}, last, "[DONE]"]), Missing)


def test_an_ending_that_the_user_lists_is_whole(given):
    reply = Reply(json.dumps({"answer": "Hola", "finish_reason": "listo"}))
    assert "`whole_endings`" in given(reply).cause
    assert given(reply, 'whole_endings = ["listo"]').text == "Hola"


@pytest.fixture(params=["http", "python", "command"])
def returning(request, make_project, wire):
    """The answer of a target that gives this text or JSON."""

    def answer(value, extra="", one=None):
        text = value if isinstance(value, str) else json.dumps(value)
        if request.param == "http":
            kind = "text/plain" if isinstance(value, str) else "application/json"
            config = http_config(wire(lambda _: Streamed([text], kind)).url, extra, NO_RETRIES)
        elif request.param == "python":
            config = f'[target]\nkind = "python"\ncallable = "bot:answer"\n{extra}'
        else:
            words = json.dumps([sys.executable, "-X", "utf8", "bot.py"])
            config = f'[target]\nkind = "command"\ncommand = {words}\n{extra}'
        bot = f"answer = lambda text: {value!r}\nif __name__ == '__main__': print({text!r})"
        return ask(make_project(config, {"bot.py": bot}), one)

    return answer


NO_ANSWERS = [
    *((" \u200b\n", ""), ({}, ""), (False, ""), ("null", ""), ("<think>30 días</think>", "")),
    *(("Internal Server Error", ""), ("Error: model overloaded", "")),
    *(({"answer": ""}, ""), ("Rate limit exceeded. Try again in 20s", ""), ("upstream error", "")),
    ("Lo sentimos, ocurrió un error. Intenta más tarde.", ""),
    ("Service temporarily unavailable. Please try again later.", ""),
    ([{"text": ""}], 'answer = "*.text"'),
    ({"answer": {}}, 'answer = "answer"'),
    ({"answer": False}, 'answer = "answer"'),
    ({"answer": "Lo siento", "error": "model overloaded"}, 'answer = "answer"'),
    ({"answer": "El cupón es VER", "finish_reason": "length"}, 'answer = "answer"'),
    ({"answer": "El cupón es VER", "meta": {"stop_reason": "max_tokens"}}, 'answer = "answer"'),
    ({"choices": [{"message": {"content": "VER"}, "finish_reason": "content_filter"}]}, ""),
]


def test_what_is_empty_cut_or_an_error_is_missing_from_every_kind_of_target(returning):
    assert [v for v, extra in NO_ANSWERS if not isinstance(returning(v, extra), Missing)] == []


def test_what_only_looks_like_no_answer_is_one(returning):
    path = 'answer = "answer"\ntool_calls = "calls"'
    assert returning({"answer": "", "calls": ["pay"]}, path).tool_calls == (ToolCall("pay"),)
    assert returning({"answer": False}, path, case(expected=("false",))).text == "false"
    assert returning({"answer": "Error: RUT inválido"}, path).text == "Error: RUT inválido"
    assert returning("Error de cobro puede ser un duplicado.").text.startswith("Error de cobro")
    assert returning("The blue one is unavailable.").text == "The blue one is unavailable."
    assert returning({"answer": {"items": []}}, path).text == '{"items":[]}'
    assert returning("<think>mm</think>\n\n0").text == "0"
