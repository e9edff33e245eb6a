import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baremo.domain.answers import Missing, ToolCall
from baremo.targets.replies.events import EventReader
from support.asking import ask, ask_each, case, checked, http_config
from support.wire import HANG_UP, Streamed

NDJSON = "application/x-ndjson"


def sse(*events):
    return [f"data: {e if isinstance(e, str) else json.dumps(e)}\n\n" for e in events]


def lines(*events):
    return [json.dumps(event) + "\n" for event in events]


def delta(finish=None, **fields):
    return {"model": "m1", "choices": [{"delta": fields, "finish_reason": finish}]}


def call_part(**function):
    return delta(tool_calls=[{"index": 0, "function": function}])


def block(kind, index, **fields):
    return {"type": f"content_block_{kind}", "index": index, **fields}


OPENAI = sse(
    delta(role="assistant"),
    delta(content="Ho"),
    delta(content="la"),
    call_part(name="pay", arguments='{"n"'),
    call_part(arguments=": 5}"),
    delta("tool_calls"),
    "[DONE]",
)
FUNCTION_CALL = sse(
    delta(content="Hola"),
    delta(function_call={"name": "pay", "arguments": '{"n"'}),
    delta(function_call={"arguments": ": 5}"}),
    delta("function_call"),
)
ANTHROPIC = sse(
    {"type": "message_start", "message": {"model": "m1", "usage": {"input_tokens": 3}}},
    block("start", 0, content_block={"type": "text", "text": ""}),
    block("delta", 0, delta={"type": "text_delta", "text": "Ho"}),
    block("delta", 0, delta={"type": "text_delta", "text": "la"}),
    block("start", 1, content_block={"type": "tool_use", "id": "1", "name": "pay", "input": {}}),
    block("delta", 1, delta={"type": "input_json_delta", "partial_json": '{"n"'}),
    block("delta", 1, delta={"type": "input_json_delta", "partial_json": ": 5}"}),
    {"type": "message_stop"},
)


@pytest.fixture
def streamed(make_project, wire):
    def answer(stream, extra="", one=None):
        server = wire(lambda request: stream)
        return ask(make_project(http_config(server.url, extra, top="retries = 0")), one)

    return answer


@pytest.mark.parametrize(
    ("pieces", "extra"),
    [
        (OPENAI, ""),
        (OPENAI, 'answer = "choices.0.delta.content"\ntool_calls = "choices.0.delta.tool_calls"'),
        (OPENAI, 'answer = "choices.0.message.content"'),
        (FUNCTION_CALL, 'answer = "choices.0.delta.content"'),
        (ANTHROPIC, ""),
        (ANTHROPIC, 'answer = "delta.text"\ntool_calls = "content"'),
    ],
)
def test_standard_streams_give_text_calls_and_model(streamed, pieces, extra):
    answer = streamed(Streamed(pieces, chunked=False), extra, checked("not_calls_tool", "pay"))
    assert (answer.text, answer.model) == ("Hola", "m1")
    assert answer.tool_calls == (ToolCall("pay", {"n": 5}),)


@pytest.mark.parametrize(
    ("stream", "extra"),
    [
        (Streamed(sse("Son", " 4", "2", "[DONE]")), ""),
        (Streamed(sse('"Son"', '" 42"')), ""),
        (Streamed([": ping\r\n\r\n", *sse({"t": "Son"}, {"t": " 42"})]), 'answer = "t"'),
        (Streamed(sse({"token": "Son"}, {"token": " 42"}, {"answer": "Son 42"})), ""),
        (Streamed(sse({"answer": ""}, {"token": "Son"}, {"token": " 42"})), ""),
        (Streamed(sse(*({"text": t} for t in ("S", "Son", "Son 42")))), ""),
        (Streamed(sse(*({"text": t} for t in ("Son", " 42", "Son 42")))), ""),
        (Streamed(sse({"type": "thinking", "text": "mm"}, {"text": "Son 42"})), ""),
        (Streamed(["event: a\ndata: x\n\nevent: b\ndata: Son 42\n\n"]), 'answer_event = "b"'),
        (Streamed([*sse("Son 42", "FIN"), 60.0]), 'stream_end = "FIN"'),
        (Streamed([*sse("Son 42"), "event: done\ndata: ok\n\n"], chunked=False), ""),
        (Streamed(sse("Son 42"), chunked=False), "stream_end = false"),
        (Streamed(lines({"delta": "Son"}, {"delta": " 42"}), "text/plain"), 'stream = "ndjson"'),
        (Streamed(lines({"message": {"content": "Son 42"}}, {"done": True}), NDJSON, False), ""),
    ],
)
def test_other_streams_are_assembled(streamed, stream, extra):
    assert streamed(stream, extra).text == "Son 42"


def test_context_and_calls_come_from_any_event(streamed):
    events = sse({"docs": ["uno"]}, {"t": "\ud83d"}, {"t": "\ude00", "calls": ["pay"]})
    answer = streamed(Streamed(events), 'answer = "t"\ncontext = "docs"\ntool_calls = "calls"')
    assert (answer.text, answer.context, answer.tool_calls) == ("😀", ("uno",), (ToolCall("pay"),))


def test_the_first_token_is_the_first_text_and_not_the_first_event(streamed):
    answer = streamed(Streamed([OPENAI[0], 0.1, *OPENAI[1:]]))
    assert 0.1 <= answer.first_token_seconds <= answer.seconds


@pytest.mark.parametrize(
    ("stream", "extra", "cause"),
    [
        (Streamed([*sse({"text": "Ho"}), HANG_UP]), "", "cut"),
        (Streamed(OPENAI[:3]), "", "cut"),
        (Streamed(OPENAI[:3], chunked=False), "stream_end = false", "cut"),
        (Streamed([*OPENAI[:3], *sse(delta("error"), "[DONE]")]), "", "broke the reply off"),
        (Streamed(ANTHROPIC[:-1]), "", "cut"),
        (Streamed(sse({"text": "Ho"}), chunked=False), "", "stream_end"),
        (Streamed(sse({"text": "Ho"})), 'stream_end = "FIN"', "cut"),
        (Streamed([*sse({"text": "Ho"}), 'data: {"text": "l']), "", "cut"),
        (Streamed(lines({"response": "Ho", "done": False}), NDJSON), "", "cut"),
        (Streamed([*lines({"text": "Ho"}), '{"text": "l'], NDJSON), "", "cut"),
        (Streamed([]), "", "cut"),
        (Streamed(sse({"text": "Ho"}, {"error": "overloaded"}, "[DONE]")), "", "overloaded"),
        (Streamed(sse({"trozo": "Ho"}, "[DONE]")), 'answer = "text"', 'answer = "trozo"'),
        (Streamed(sse("[DONE]")), "", "no 'answer'"),
        (Streamed(itertools.repeat(sse({"text": "a" * 2**20})[0])), "", "more than 16 MB"),
    ],
)
def test_a_cut_or_failed_stream_is_missing(streamed, stream, extra, cause):
    assert cause in streamed(stream, extra).cause


def test_a_bot_that_marks_its_end_must_always_do_so(make_project, wire):
    server = wire(lambda request: Streamed(sse("Ho", request.json["question"])))
    whole, cut = ask_each(make_project(http_config(server.url)), [case("[DONE]"), case("l")])
    assert whole.text == "Ho" and isinstance(cut, Missing)


@given(st.sampled_from(["\n", "\r\n", "\r"]), st.lists(st.integers(0, 70), max_size=8))
def test_events_do_not_depend_on_where_the_bytes_are_split(ending, cuts):
    content = 'event: a\ndata: {"t": "ñ😀"}\n\n: c\ndata: x\ndata: y\n\ndata: z'
    content = content.replace("\n", ending).encode()
    reader, edges = EventReader("sse"), sorted({0, *cuts, len(content)})
    chunks = filter(None, (content[start:end] for start, end in itertools.pairwise(edges)))
    events = [event for chunk in chunks for event in reader.feed(chunk, 0)] + [*reader.finish(0)]
    assert [(e.name, e.data) for e in events] == [("a", {"t": "ñ😀"}), ("", "x\ny"), ("", "z")]


def test_a_stream_in_windows_1252_is_read():
    events = EventReader("sse").feed("data: mañana\n\ndata: sí\n\n".encode("cp1252"), 0)
    assert [event.data for event in events] == ["mañana", "sí"]
