from datetime import UTC, datetime

import pytest

from baremo.config.judge import ChatModelConfig
from baremo.domain.answers import ToolCall
from baremo.domain.errors import ConfigError, Stopped
from baremo.providers.endpoint import endpoint
from baremo.providers.signature import Signer
from support import providers
from support.providers import VERDICT, aws_error, converse_reply

ASK = [{"role": "user", "content": "¿Queda?"}]
TOOLS = [{"type": "function", "function": {"name": "stock", "parameters": {"type": "object"}}}]
ARN = "arn:aws:bedrock:sa-east-1:1:inference-profile/a"
NOW = datetime(2026, 12, 1, 8, 30, tzinfo=UTC)


@pytest.fixture
def credentials(monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ID-FOR-TESTS")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret-for-tests")


@pytest.mark.parametrize(
    ("base_url", "model", "session", "signature"),
    [
        (
            "https://bedrock-runtime.sa-east-1.amazonaws.com",
            "us.amazon.nova-pro-v1:0",
            "",
            "b7f0d42e75883582a409d99d568abb2dd91988ebe3ddc912736861c7053c52ba",
        ),
        (
            "https://vpce-1.bedrock-runtime.sa-east-1.vpce.amazonaws.com:8443/?b=1&a=x%20y",
            ARN,
            "session-for-tests",
            "2caa82c17f7fa8278a21f0e34a3808d79eaef036a439b4f9e391ef774cbece44",
        ),
    ],
)
def test_the_signature_is_botocores(credentials, monkeypatch, base_url, model, session, signature):
    monkeypatch.setenv("AWS_SESSION_TOKEN", session)
    monkeypatch.setenv("AWS_REGION", "eu-west-1")

    found = endpoint("bedrock", ChatModelConfig(base_url=base_url, model=model))

    assert found.signer.headers(found.url, b"{}", NOW)["authorization"].endswith(signature)
    assert "for-tests" not in repr(found).lower()


def test_what_arrives_is_what_was_signed(serve, with_model, credentials, monkeypatch):
    def unkeyed(model):
        monkeypatch.delenv("AWS_BEARER_TOKEN_BEDROCK")
        return model.complete(ASK)

    server = serve(lambda request: converse_reply({"text": "Sí"}))
    with pytest.raises(ConfigError, match="names none"):
        with_model("bedrock", server, unkeyed)
    monkeypatch.setenv("AWS_REGION", "sa-east-1")

    assert with_model("bedrock", server, unkeyed, model=ARN).text == "Sí"
    (sent,) = server.requests
    time = datetime.strptime(sent.headers["x-amz-date"], "%Y%m%dT%H%M%S%z")
    signer = Signer("sa-east-1", "ID-FOR-TESTS", "secret-for-tests", "")
    again = signer.headers(f"http://{sent.headers['host']}{sent.path}", sent.body, time)
    assert sent.headers["authorization"] == again["authorization"]


def test_a_tool_round(serve, complete):
    thinking = {"reasoningContent": {"reasoningText": {"text": "…", "signature": "s"}}}
    uses = [{"toolUse": {"toolUseId": i, "name": "stock", "input": {"sku": i}}} for i in "ab"]
    calling = serve(lambda r: converse_reply(thinking, {"text": "\n"}, *uses, stop="tool_use"))
    first = complete("bedrock", calling, ASK, tools=TOOLS)
    results = [{"role": "tool", "tool_call_id": i, "content": "3"} for i in "ab"]
    strict = serve(providers.bedrock)

    second = complete("bedrock", strict, [*ASK, first.message, *results], tools=TOOLS)

    assert first.tool_calls == (ToolCall("stock", {"sku": "a"}), ToolCall("stock", {"sku": "b"}))
    assert second.text == VERDICT
    _, said, answered = strict.requests[0].json["messages"]
    assert said["content"] == [thinking, *uses]
    assert [block["toolResult"]["toolUseId"] for block in answered["content"]] == ["a", "b"]


def test_a_conversation_that_the_bot_opens(serve, complete):
    turns = [{"role": "assistant", "content": "Hola"}, *ASK, *ASK]

    assert complete("bedrock", serve(providers.bedrock), turns).text == VERDICT


def test_a_model_that_takes_no_schema_or_temperature(serve, complete):
    def plain(request):
        for field in ("outputConfig", "temperature"):
            if field.encode() in request.body:
                return aws_error(400, "ValidationException", f"This model doesn't support {field}")
        return providers.bedrock(request)

    assert complete("bedrock", serve(plain), schema={"a": 1}, judging=True).text == VERDICT


@pytest.mark.parametrize(
    "stop",
    [
        *("max_tokens", "guardrail_intervened", "content_filtered", "malformed_model_output"),
        *("malformed_tool_use", "model_context_window_exceeded", "tool_use", "paused", None),
    ],
)
def test_a_reply_that_is_not_whole(serve, complete, stop):
    lost = complete("bedrock", serve(lambda request: converse_reply({"text": "El"}, stop=stop)))

    assert lost.cause.endswith(f'(ending "{stop or "null"}")')


@pytest.mark.parametrize(
    ("status", "name", "tries"),
    [
        (408, "ModelTimeoutException", 3),
        (424, "ModelErrorException", 3),
        (429, "ThrottlingException", 3),
        (400, "ValidationException", 1),
    ],
)
def test_an_error_is_named_and_not_quoted(serve, complete, status, name, tries):
    server = serve(lambda request: aws_error(status, name, "about 12.345.678-5"))

    lost = complete("bedrock", server)

    assert f"(HTTP {status}, {name})" in lost.cause
    assert (len(server.requests), "12.345" in lost.cause) == (tries, False)


@pytest.mark.parametrize(
    ("status", "message", "told"),
    [
        (403, "The security token is expired", "denied access"),
        (400, "The provided model identifier is invalid.", "no such model"),
        (400, "Invocation with on-demand throughput isn't supported.", "inference profile"),
    ],
)
def test_what_stops_the_run(serve, complete, status, message, told):
    with pytest.raises(Stopped, match=told):
        complete("bedrock", serve(lambda request: aws_error(status, "AnyException", message)))
