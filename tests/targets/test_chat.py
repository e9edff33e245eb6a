import orjson
import pytest

from baremo.domain.answers import Missing, ToolCall
from baremo.domain.cases import Critical
from baremo.domain.errors import ConfigError
from baremo.evaluation.checks import run_checks
from baremo.privacy.anonymizer import Anonymizer
from baremo.targets.open import open_target
from support.asking import ask, case, checked
from support.loopback import Reply, completion
from support.wire import Streamed

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}}
TOOL = {"type": "function", "function": {"name": "saldo", "parameters": SCHEMA}}
CALL = {"id": "c1", "type": "function", "function": {"name": "saldo", "arguments": '{"n": 1}'}}
CALLING = {"choices": [{"message": {"tool_calls": [CALL]}, "finish_reason": "tool_calls"}]}


@pytest.fixture
def chat(make_project):
    def make(url="http://localhost", tools=(TOOL,), top=""):
        table = f'kind = "chat"\nbase_url = "{url}"\nmodel = "m"\nsystem_prompt = "p.md"'
        files = {"p.md": "Sé breve. {input} ${HOME}".encode("cp1252"), "t.json": tools}
        return make_project(f'{top}\n[target]\n{table}\ntools = "t.json"', files)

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


@pytest.mark.parametrize(("results", "calls"), [({}, 1), ({"saldo": "10"}, 8)])
def test_a_call_with_no_result_or_an_endless_loop_ends_the_answer(chat, serve, results, calls):
    answer = ask(chat(serve(lambda request: CALLING).url), case(tool_results=results))
    assert [call.name for call in answer.tool_calls] == ["saldo"] * calls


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
