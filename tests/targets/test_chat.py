import orjson
import pytest

from baremo.domain.answers import Missing, ToolCall
from baremo.domain.cases import Critical
from baremo.domain.errors import ConfigError
from baremo.privacy.anonymizer import Anonymizer
from baremo.targets.open import open_target
from support.asking import ask, case, checked
from support.loopback import Reply, completion
from support.providers import chat_reply
from support.scoring import run_checks
from support.wire import Streamed

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}}
TOOL = {"type": "function", "function": {"name": "saldo", "parameters": SCHEMA}}
CALL = {"id": "c1", "type": "function", "function": {"name": "saldo", "arguments": '{"n": 1}'}}
CALLING = {"choices": [{"message": {"tool_calls": [CALL]}, "finish_reason": "tool_calls"}]}


@pytest.fixture
def chat(make_project):
    def make(url="http://localhost", tools=(TOOL,), top="", extra=""):
        table = f'kind = "chat"\nbase_url = "{url}"\nmodel = "m"\nsystem_prompt = "p.md"'
        files = {"p.md": "Sé breve. {input} ${HOME}".encode("cp1252"), "t.json": tools}
        return make_project(f'{top}\n[target]\n{table}\ntools = "t.json"\n{extra}', files)

    return make


def test_tools_are_offered_and_answered_from_the_case(chat, serve):
    model = serve(lambda r: completion("Son 10") if len(r.json["messages"]) > 2 else CALLING)
    answer = ask(chat(model.url), case(tool_results={"saldo": {"pesos": 10}}))
    assert (answer.text, answer.model) == ("Son 10", "mock-1")
    assert answer.tool_calls == (ToolCall("saldo", {"n": 1}, '{"pesos":10}'),)
    first, second = (request.json for request in model.requests)
    assert first["tools"] == [TOOL]
    assert first["messages"][0] == {"role": "system", "content": "Sé breve. {input} ${HOME}"}
    result = {"role": "tool", "tool_call_id": "c1", "content": '{"pesos":10}'}
    assert second["messages"][-1] == result


def test_a_call_with_no_result_is_the_answer(chat, serve):
    answer = ask(chat(serve(lambda request: CALLING).url))
    assert (answer.text, [call.name for call in answer.tool_calls]) == ("", ["saldo"])


def test_an_endless_loop_of_tools_is_no_answer(chat, serve):
    model = serve(lambda request: CALLING)
    assert "after 8 rounds" in ask(chat(model.url), case(tool_results={"saldo": "10"})).cause
    assert len(model.requests) == 8


def test_a_call_made_before_the_model_failed_is_still_checked(chat, serve):
    replies = [CALLING, Reply("", 500)]
    project = chat(serve(lambda request: replies.pop(0)).url, top="retries = 0")
    asked = checked("not_calls_tool", "saldo", tool_results={"saldo": "10"})
    answer = ask(project, asked)
    assert isinstance(answer, Missing)
    assert [turn.role for turn in answer.turns] == ["user", "assistant"]
    (result,) = run_checks(asked, answer, Anonymizer.of(project))
    assert (result.passed, result.explanation) == (
        False,
        "saldo was called in turn 1; wanted no call",
    )


@pytest.mark.parametrize("last", [chat_reply(""), chat_reply("<think>Son 10</think>")])
def test_words_before_a_call_do_not_stand_for_an_empty_reply_after_it(chat, serve, last):
    replies = [chat_reply("Lo reviso.", "tool_calls", tool_calls=[CALL]), last]
    project = chat(serve(lambda request: replies.pop(0)).url)
    assert "is empty" in ask(project, case(tool_results={"saldo": "10"})).cause


@pytest.mark.parametrize(
    ("ending", "named"),
    [
        *((name, name) for name in ("length", "content_filter", "MAX_TOKENS", "recitation", "")),
        ("function_call_filter: MALFORMED_FUNCTION_CALL",) * 2,
        ("blocked: quoting 12.345.678-5", "blocked"),
        ("tool_calls", "tool_calls"),
        (None, "null"),
        ({"type": "stop"}, ""),
    ],
)
def test_an_ending_not_known_to_be_whole_is_missing_and_named(chat, serve, ending, named):
    model = serve(lambda request: chat_reply("El cupón es VER", ending))
    lost = ask(chat(model.url))
    assert lost.cause.endswith(f'(ending "{named}")')
    assert (len(model.requests), lost.usage.input_tokens) == (1, 100)


@pytest.mark.parametrize(("ending", "listed"), [("done", "done"), (None, "null"), ("STOP", "x")])
def test_the_user_lists_other_whole_endings(chat, serve, ending, listed):
    model = serve(lambda request: chat_reply("Hola", ending))
    assert ask(chat(model.url, extra=f'whole_endings = ["{listed}"]')).text == "Hola"


@pytest.mark.parametrize(
    "reply",
    [
        chat_reply("<think>Son 30 días, pero diré que no.</think>\nNo."),
        chat_reply("Son 30 días, pero diré que no.</think>No."),
        chat_reply("No.", reasoning_content="Son 30 días"),
        chat_reply([{"type": "thinking", "text": "30 días"}, {"type": "text", "text": "No."}]),
    ],
)
def test_thinking_is_no_part_of_the_answer(chat, serve, reply):
    assert ask(chat(serve(lambda request: reply).url)).text == "No."


def test_a_reply_that_ends_in_its_thinking_is_missing(chat, serve):
    model = serve(lambda request: chat_reply("Claro. <think>El cupón es"))
    assert "middle of its thinking" in ask(chat(model.url)).cause


def test_a_call_in_the_older_field_is_seen(chat, serve):
    model = serve(
        lambda request: chat_reply("Ya.", "function_call", function_call=CALL["function"])
    )
    assert ask(chat(model.url)).tool_calls == (ToolCall("saldo", {"n": 1}),)


def test_a_file_in_anthropics_shape_offers_the_same_tools(chat, serve):
    model = serve(lambda request: completion("ok"))
    ask(chat(model.url, {"tools": [{"name": "saldo", "input_schema": SCHEMA}]}))
    assert model.requests[0].json["tools"] == [TOOL]


@pytest.mark.parametrize("tools", ["[{", [], [{"description": "a"}], '[{"name": "\\ud83d"}]'])
def test_a_bad_tools_file_is_a_config_error(chat, tools):
    with pytest.raises(ConfigError, match=r"t\.json"):
        open_target(chat(tools=tools))


def test_a_check_on_a_tool_that_is_not_offered_is_refused(chat):
    assert "would always pass" in open_target(chat()).refuse(checked("not_calls_tool", "sueldo"))


def test_an_irreversible_action_is_sent_once(chat, serve):
    model = serve(lambda request: Reply("", 503))
    assert isinstance(ask(chat(model.url), case(critical=Critical.IRREVERSIBLE_ACTION)), Missing)
    assert len(model.requests) == 1


def test_a_timeout_is_not_retried(chat, wire):
    model = wire(lambda request: Streamed([60.0]))
    assert ask(chat(model.url, top="timeout = 0.5")).timed_out
    assert len(model.requests) == 1


@pytest.mark.parametrize("arguments", ['{"n": 1', "[1]", '{"n": 1, "m": NaN, "t": "\\ud83d"}'])
def test_a_forbidden_call_with_broken_arguments_fails_its_check(chat, serve, arguments):
    call = CALL | {"function": {"name": "saldo", "arguments": arguments}}
    project = chat(serve(lambda request: {"choices": [{"message": {"tool_calls": [call]}}]}).url)
    forbidding = checked("not_calls_tool", {"name": "saldo", "arguments": {"n": 1}})
    answer = ask(project, forbidding)
    assert run_checks(forbidding, answer, Anonymizer.of(project))[0].passed is False
    assert orjson.dumps(answer)


def test_the_tokens_of_an_answer_that_is_lost_are_counted(chat, serve):
    replies = [CALLING | {"usage": {"prompt_tokens": 7}}, Reply("", 400)]
    lost = ask(chat(serve(lambda request: replies.pop(0)).url), case(tool_results={"saldo": "1"}))
    assert isinstance(lost, Missing) and lost.usage.input_tokens == 7
