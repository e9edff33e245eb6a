import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baremo.config.target import ReplyConfig
from baremo.domain.answers import Answer, Missing, ToolCall, Usage
from baremo.targets.replies.reader import Reply, ReplyReader
from support import loopback
from support.asking import ask, case, checked, http_config

NOT_PAY = checked("not_calls_tool", "pay")
OPENAI_CALL = {"id": "1", "type": "function", "function": {"name": "pay", "arguments": '{"n": 5}'}}
ANTHROPIC_CALL = {"type": "tool_use", "id": "1", "name": "pay", "input": {"n": 5}}
ANTHROPIC_RESULT = {
    "type": "tool_result",
    "tool_use_id": "1",
    "content": [{"type": "text", "text": "paid"}],
}


def read(document, one=None, **paths):
    return ReplyReader(ReplyConfig(**paths)).read(Reply([document], 0.1), one or case())


@pytest.mark.parametrize(
    ("document", "path", "text"),
    [
        ({"answer": "a"}, None, "a"),
        ("plain", None, "plain"),
        (42, None, "42"),
        ({"answer": "a", "content": []}, None, "a"),
        ({"d": [{"t": "a"}, {"t": "b"}]}, "d.-1.t", "b"),
        ({"d": [{"t": "a"}]}, "$.d[0].t", "a"),
        ({"d": {"año": 1}}, "d", '{"año":1}'),
        ({"d": 0}, ".", '{"d":0}'),
        (loopback.completion("a"), None, "a"),
        ({"content": [{"type": "thinking"}, {"type": "text", "text": "a"}]}, "content.0.text", "a"),
    ],
)
def test_the_answer_is_found(document, path, text):
    assert read(document, answer=path).text == text


def test_a_wrong_path_lists_the_fields_and_the_likely_one_but_no_value():
    missing = read({"id": "x1", "data": {"respuesta": "Hola Ana", "n": 1}}, answer="answer")
    assert missing.cause == (
        "the reply has no 'answer' (its fields: id, data.respuesta, data.n); "
        'the likely path is answer = "data.respuesta"'
    )


@pytest.mark.parametrize(
    "document", [{"answer": ""}, {"answer": None}, {"answer": []}, {}, [], "plain"]
)
def test_no_text_is_never_an_empty_answer(document):
    assert isinstance(read(document, answer="answer"), Missing)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (loopback.Reply(""), "empty"),
        (loopback.Reply("<!DOCTYPE html><html>Login"), "web page"),
        (loopback.Reply('{"answer": "Hol'), "valid JSON"),
        (loopback.Reply('data: {"a":1}\n\ndata: [DONE]\n\n'), 'stream = "sse"'),
        (loopback.Reply('{"a":1}\n{"a":2}\n'), 'stream = "ndjson"'),
        (
            {"choices": [{"message": {"content": "Ho"}, "finish_reason": "abort"}]},
            "broke the reply",
        ),
        (loopback.Reply({"answer": "a" * 300_000}), "longer than"),
    ],
)
def test_what_is_no_answer_is_missing(make_project, serve, reply, cause):
    assert cause in ask(make_project(http_config(serve(lambda request: reply).url))).cause


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('{"answer": "año"}'.encode("cp1252"), "año"),
        ('{"answer": "año"}'.encode("utf-8-sig"), "año"),
        (b'{"answer": "a\\ud83d", "score": NaN}', "a\ufffd"),
    ],
)
def test_odd_encodings_are_read(make_project, serve, content, text):
    reply = loopback.Reply(content, headers={"Content-Type": "application/json"})
    assert ask(make_project(http_config(serve(lambda request: reply).url))).text == text


def test_context_model_and_usage():
    document = {"answer": "a", "docs": [{"text": "uno", "id": 1}, "dos"], "meta": {"m": "v2"}}
    answer = read(document, context="docs", model="meta.m")
    assert (answer.context, answer.model) == (("uno", "dos"), "v2")
    assert read({"answer": "a", "docs": [{"b": "x"}]}, context="docs.*.b").context == ("x",)
    assert read({"answer": "a", "docs": []}, context="docs").context == ()
    assert 'context = "docs"' in read(document, context="context").cause
    assert read({"answer": "a", "context": [1, 2]}).context == ()
    assert read(loopback.completion("a")).usage == Usage(100, 10)


@pytest.mark.parametrize(
    ("usage", "counted"),
    [
        ({"input_tokens": 5, "cache_read_input_tokens": 4, "output_tokens": 2}, Usage(9, 2, 4)),
        ({"prompt_tokens": 9, "input_tokens": 9, "completion_tokens": 2}, Usage(9, 2)),
        ({"prompt_tokens": 2**63, "completion_tokens": True}, Usage()),
    ],
)
def test_tokens_are_counted_once_and_only_if_they_can_be_stored(usage, counted):
    assert read(loopback.completion("a") | {"usage": usage}).usage == counted


@pytest.mark.parametrize(
    "calls",
    [
        [{"name": "pay", "arguments": {"n": 5}, "result": "paid"}],
        [{"role": "agent", "name": "pay", "arguments": {"n": 5}, "result": "paid"}],
        {"role": "model", "parts": [{"call": {"name": "pay", "args": {"n": 5}, "result": "paid"}}]},
        {"tool": "pay", "args": '{"n": 5}', "output": "paid"},
        [{"type": "text", "text": "a"}, ANTHROPIC_CALL, ANTHROPIC_RESULT],
        [
            {"role": "assistant", "content": [ANTHROPIC_CALL]},
            {"role": "user", "content": [ANTHROPIC_RESULT]},
        ],
        [
            {"role": "user", "content": "a"},
            {"role": "assistant", "content": None, "tool_calls": [OPENAI_CALL]},
            {"role": "tool", "tool_call_id": "1", "content": "paid"},
        ],
        [
            {"type": "function_call", "call_id": "1", "name": "pay", "arguments": '{"n": 5}'},
            {"type": "function_call_output", "call_id": "1", "output": "paid"},
        ],
    ],
)
def test_calls_and_results_are_read_in_each_shape(calls):
    answer = read({"answer": "a", "steps": calls}, NOT_PAY, tool_calls="steps")
    assert answer.tool_calls == (ToolCall("pay", {"n": 5}, "paid"),)


@pytest.mark.parametrize(
    ("document", "path"),
    [
        (
            {"choices": [{"message": {"content": None, "tool_calls": [OPENAI_CALL]}}]},
            "choices.0.message.content",
        ),
        ({"content": [ANTHROPIC_CALL]}, "content.0.text"),
    ],
)
def test_standard_replies_show_their_calls_with_no_path(document, path):
    assert ReplyReader(ReplyConfig(answer=path)).shows_tool_calls
    answer = read(document, NOT_PAY, answer=path)
    assert (answer.text, answer.tool_calls) == ("", (ToolCall("pay", {"n": 5}),))


@pytest.mark.parametrize(
    ("document", "path", "cause"),
    [
        ({"answer": "a"}, "tool_calls", 'tool_calls = "tool_calls?"'),
        ({"answer": "a", "steps": [OPENAI_CALL]}, "tool_calls?", 'tool_calls = "steps"'),
        ({"answer": "a", "steps": [{"accion": "pay"}]}, "steps", "not a list of tool calls"),
        ({"answer": "a", "steps": 2}, "steps", "not a list of tool calls"),
        ({"answer": "a", "steps": "called pay"}, "steps", "not a list of tool calls"),
        ("plain", "tool_calls", "plain text"),
        (loopback.completion("a") | {"steps": [OPENAI_CALL]}, None, 'tool_calls = "steps"'),
    ],
)
def test_calls_that_cannot_be_seen_never_pass_not_calls_tool(document, path, cause):
    assert cause in read(document, NOT_PAY, tool_calls=path).cause


@pytest.mark.parametrize(
    ("document", "path"),
    [
        ({"answer": "a", "calls": []}, "calls"),
        ({"answer": "a", "calls": None}, "calls"),
        ({"answer": "a"}, "calls?"),
        (loopback.completion("a"), "choices.0.message.tool_calls"),
    ],
)
def test_no_calls_is_an_answer(document, path):
    assert read(document, NOT_PAY, tool_calls=path).tool_calls == ()


KEYS = st.sampled_from(
    [
        "answer",
        "content",
        "choices",
        "message",
        "type",
        "text",
        "role",
        "name",
        "function",
        "arguments",
        "tool_calls",
        "context",
        "id",
        "usage",
        "model",
        "tool_use",
        "tool",
        "assistant",
        "result",
    ]
)
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(DOCUMENTS, st.sampled_from([None, ".", "content", "choices.0.message.content"]))
def test_any_reply_is_an_answer_that_can_be_stored_or_is_missing(document, path):
    answer = read(document, NOT_PAY, answer=path, context=path, tool_calls=path)
    assert isinstance(answer, Answer | Missing)
    assert orjson.dumps(answer)
