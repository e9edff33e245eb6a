import json

import pytest

from baremo.config.judge import ChatModelConfig
from baremo.domain.answers import ToolCall, Usage
from baremo.domain.errors import ConfigError
from baremo.domain.metrics import Metric
from baremo.providers.chat import ChatModel
from baremo.providers.endpoint import endpoint
from baremo.scoring.judges.prompts import reply_schema
from support import providers
from support.providers import HANDLERS, KEY, SETUPS, VERDICT, anthropic_reply, chat_reply, error

SCHEMA = reply_schema(Metric("bias", 0.9))
TOOLS = [{"type": "function", "function": {"name": "stock", "parameters": {"type": "object"}}}]
ASK = [{"role": "user", "content": "¿Queda?"}]


@pytest.mark.parametrize("judging", [True, False])
@pytest.mark.parametrize("provider", HANDLERS)
def test_each_provider_accepts_the_first_request(serve, complete, provider, judging):
    server = serve(HANDLERS[provider])

    reply = complete(provider, server, schema=SCHEMA if judging else None, judging=judging)

    served = None if provider == "bedrock" else "served-1"
    assert (reply.text, reply.model, reply.retries) == (VERDICT, served, 0)
    cached = 60 if provider in ("deepseek", "openai", "azure", "anthropic", "bedrock") else 0
    assert reply.usage == Usage(100, 10, cached, None)
    (request,) = server.requests
    steady = judging and provider != "anthropic"
    sampling = request.json.get("inferenceConfig", request.json)
    assert sampling.get("temperature") == (0 if steady else None)
    json_fields = {"response_format", "output_config", "outputConfig"}
    assert bool(request.json.keys() & json_fields) == judging


@pytest.mark.parametrize(
    ("provider", "url", "model"),
    [
        ("deepseek", "https://api.deepseek.com/chat/completions", "deepseek-flash"),
        ("openai", "https://api.openai.com/v1/chat/completions", "gpt-6-luna"),
        ("anthropic", "https://api.anthropic.com/v1/messages", "claude-haiku-5-5"),
        (
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions",
            "gemini-3.8-flash",
        ),
    ],
)
def test_defaults(monkeypatch, provider, url, model):
    monkeypatch.setenv(SETUPS[provider][1], KEY)

    found = endpoint(provider, ChatModelConfig())

    assert (found.url, found.model) == (url, model)
    assert KEY not in repr(found)


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("", "/chat/completions"),
        ("/v1/", "/v1/chat/completions"),
        ("/v1/chat/completions", "/v1/chat/completions"),
        ("/d/one?api-version=1", "/d/one/chat/completions?api-version=1"),
    ],
)
def test_base_url_as_people_write_it(serve, complete, written, path):
    server = serve(lambda request: chat_reply("Hola"))

    complete("compatible", server, base_url=server.url + written)

    assert server.requests[0].path == path


def test_compatible_sends_no_key_or_model_that_it_was_not_given(serve, complete, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OUR_KEY", "our-own-key\r\n")
    server = serve(lambda request: chat_reply("Hola"))

    complete("compatible", server)
    complete("compatible", server, api_key_env="OUR_KEY")

    assert [r.headers["Authorization"] for r in server.requests] == [None, "Bearer our-own-key"]
    assert server.requests[0].json.keys() == {"messages"}


@pytest.mark.parametrize("status", [400, 422, 500])
@pytest.mark.parametrize("takes", ["json_object", None])
def test_a_plain_server_gets_the_json_mode_that_it_takes(serve, with_model, takes, status):
    def plain(request):
        if request.json.get("response_format", {}).get("type") not in (takes, None):
            return error(status, "response_format is not supported")
        return chat_reply(VERDICT)

    async def twice(model):
        return [await model.complete(ASK, json_schema=SCHEMA) for _ in range(2)]

    server = serve(plain)
    replies = with_model("compatible", server, twice, retries=0)

    assert [reply.text for reply in replies] == [VERDICT] * 2
    asked = [request.json.get("response_format", {}).get("type") for request in server.requests]
    assert asked == ["json_schema", "json_object", *([takes] if takes else [None, None])]


@pytest.mark.parametrize(("model", "requests"), [("gpt-6.3-astra", 1), ("reasoning-deployment", 3)])
def test_a_model_that_always_reasons(serve, complete, model, requests):
    server = serve(providers.openai)

    assert complete("openai", server, model=model, judging=True).text == VERDICT
    assert len(server.requests) == requests


def test_the_users_temperature_is_never_given_up(serve, complete):
    reply = complete("openai", serve(providers.openai), model="gpt-6.3-astra", temperature=0.3)

    assert reply.cause == "OpenAI rejected the request (HTTP 400, temperature)"


def test_thinking_can_be_left_on(serve, complete):
    server = serve(lambda request: chat_reply("Hola"))

    complete("deepseek", server, thinking=True)

    assert "thinking" not in server.requests[0].json


@pytest.mark.parametrize("provider", ["deepseek", "compatible"])
def test_deepseek_gets_reasoning_back_in_every_earlier_turn(serve, with_model, provider):
    def thinking(request):
        said = [turn for turn in request.json["messages"] if turn["role"] == "assistant"]
        if any("reasoning_content" not in turn for turn in said):
            return error(400, "The `reasoning_content` in the thinking mode must be passed back")
        call = {"id": "a", "function": {"name": "stock", "arguments": "{}"}}
        return chat_reply(None, "tool_calls", tool_calls=[call], reasoning_content="Lo miro")

    async def two_rounds(model):
        turns = [*ASK, {"role": "assistant", "content": "¿Cuál?"}, *ASK]
        first = await model.complete(turns, tools=TOOLS)
        result = {"role": "tool", "tool_call_id": "a", "content": "3"}
        return await model.complete([*turns, first.message, result], tools=TOOLS)

    server = serve(thinking)

    assert with_model(provider, server, two_rounds, thinking=True).tool_calls
    sent = [turn.get("reasoning_content") for turn in server.requests[-1].json["messages"]]
    assert sent == [None, "", None, "Lo miro", None]
    assert len(server.requests) == (2 if provider == "deepseek" else 3)


@pytest.mark.parametrize(
    ("settings", "thinking"),
    [({}, {"type": "disabled"}), ({"thinking": True}, None), ({"judging": True}, None)],
)
def test_anthropic_thinks_as_a_target_only_if_asked(serve, complete, settings, thinking):
    server = serve(providers.anthropic)

    complete("anthropic", server, **settings)

    assert server.requests[0].json.get("thinking") == thinking


@pytest.mark.parametrize("taken", [{"type": "between_tools"}, None])
def test_anthropics_other_ways_with_thinking(serve, complete, taken):
    def model(request):
        if request.json.get("thinking") != taken:
            return error(400, f"thinking.type is not supported; use {taken or 'adaptive'}")
        return providers.anthropic(request)

    assert complete("anthropic", serve(model)).text == VERDICT


def test_cost_takes_the_price_of_cached_tokens(serve, complete):
    prices = {"input": 2, "cached_input": 0.5, "output": 10}

    reply = complete("deepseek", serve(providers.deepseek), prices=prices)

    assert reply.usage.cost == pytest.approx((40 * 2 + 60 * 0.5 + 10 * 10) / 1e6)


@pytest.mark.parametrize(
    ("arguments", "read"),
    [('{"sku": 7}', {"sku": 7}), ({"sku": 7}, {"sku": 7}), ("", {}), ("{", {"unreadable": "{"})],
)
def test_tool_calls(serve, complete, arguments, read):
    call = {"function": {"name": "stock", "arguments": arguments}}
    server = serve(lambda request: chat_reply(None, "tool_calls", tool_calls=[call]))

    reply = complete("compatible", server, tools=TOOLS)

    assert (reply.text, reply.tool_calls) == ("", (ToolCall("stock", read),))
    assert reply.message["tool_calls"][0]["id"]


def test_a_tool_round_with_anthropic(serve, complete):
    thinking = {"type": "thinking", "thinking": "…", "signature": "s"}
    uses = [{"type": "tool_use", "id": i, "name": "stock", "input": {"sku": i}} for i in "ab"]
    calling = serve(lambda request: anthropic_reply(thinking, *uses, stop="tool_use"))
    first = complete("anthropic", calling, ASK, tools=TOOLS)
    results = [{"role": "tool", "tool_call_id": i, "content": "3"} for i in "ab"]
    strict = serve(providers.anthropic)

    second = complete("anthropic", strict, [*ASK, first.message, *results], tools=TOOLS)

    assert first.tool_calls == (ToolCall("stock", {"sku": "a"}), ToolCall("stock", {"sku": "b"}))
    assert second.text == VERDICT
    _, said, answered = strict.requests[0].json["messages"]
    assert said["content"] == [thinking, *uses]
    assert [block["tool_use_id"] for block in answered["content"]] == ["a", "b"]


def test_anthropic_takes_earlier_tool_calls_in_openais_shape(serve, complete):
    call = {"id": "a", "function": {"name": "stock", "arguments": json.dumps({"sku": 7})}}
    turns = [*ASK, {"role": "assistant", "content": None, "tool_calls": [call]}]
    server = serve(providers.anthropic)

    complete("anthropic", server, [*turns, {"role": "tool", "tool_call_id": "a", "content": "3"}])

    used = {"type": "tool_use", "id": "a", "name": "stock", "input": {"sku": 7}}
    assert server.requests[0].json["messages"][1]["content"] == [used]


@pytest.mark.parametrize(
    ("provider", "settings", "told"),
    [
        ("compatible", {}, "needs a base_url"),
        ("azure", {"model": "m"}, "RESOURCE.openai.azure.com"),
        ("bedrock", {"model": "m"}, "bedrock-runtime.us-east-1"),
        ("bedrock", {"model": "m", "base_url": "http://localhost"}, "BEDROCK, or AWS_ACCESS_KEY"),
        ("ollama", {}, "needs a model"),
        ("anthropic", {"temperature": 0}, "refuses any temperature"),
        ("deepseek", {}, "DEEPSEEK_API_KEY is not set"),
        ("compatible", {"base_url": "localhost:8000"}, "not an http or https address"),
        ("compatible", {"base_url": "http://localhost:port"}, "not an http or https address"),
        ("compatible", {"base_url": "http://localhost", "api_key_env": "OURS"}, "OURS is not set"),
        ("gemini", {"api_key_env": "AIzaPastedKey"}, "the variable that api_key_env names"),
    ],
)
def test_settings_that_cannot_work(provider, settings, told):
    with pytest.raises(ConfigError, match=told) as raised:
        ChatModel(provider, ChatModelConfig(**settings), timeout=1, retries=0).load()

    assert "PastedKey" not in str(raised.value)
