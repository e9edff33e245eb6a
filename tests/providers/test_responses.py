import pytest

from baremo.domain.answers import ToolCall, Usage
from baremo.domain.errors import Stopped
from support.providers import KEY, chat_reply, error, message_item, response

ASK = [{"role": "system", "content": "Sé breve."}, {"role": "user", "content": "¿Queda?"}]
TOOLS = [{"type": "function", "function": {"name": "stock", "parameters": {"type": "object"}}}]
THOUGHT = {
    "type": "reasoning",
    "id": "rs_1",
    "summary": [{"type": "summary_text", "text": "Miro el stock"}],
    "encrypted_content": "gAAAA",
}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "stock"}
CALL["arguments"] = '{"sku": 7}'


def reasoning_model(request):
    """One that cannot turn its reasoning off."""
    body = request.json
    if request.path.partition("?")[0].endswith("/chat/completions"):
        if "reasoning_effort" in body:
            return error(400, "Unsupported value: 'none'", param="reasoning_effort")
        if "tools" in body:
            told = "Function tools with reasoning_effort are not supported. Use /v1/responses"
            return error(400, told, param="reasoning_effort")
        return chat_reply("Hola")
    if any("name" not in tool for tool in body["tools"]) or "messages" in body:
        return error(400, "Missing required parameter")
    if body["input"][-1].get("type") == "function_call_output":
        return response(message_item("Quedan 3."))
    return response(THOUGHT, CALL)


async def two_rounds(model):
    first = await model.complete(ASK, tools=TOOLS)
    result = {"role": "tool", "tool_call_id": first.message["tool_calls"][0]["id"], "content": "3"}
    return first, await model.complete([*ASK, first.message, result], tools=TOOLS)


@pytest.mark.parametrize(
    ("provider", "settings", "refused"),
    [
        ("openai", {"thinking": True}, 0),
        ("openai", {"model": "gpt-6.3-astra"}, 0),
        ("azure", {"thinking": True}, 0),
        ("azure", {}, 2),
        ("compatible", {}, 1),
    ],
)
def test_tools_with_reasoning_go_to_responses(serve, with_model, provider, settings, refused):
    server = serve(reasoning_model)

    first, second = with_model(provider, server, two_rounds, retries=0, max_tokens=900, **settings)

    assert (first.text, first.tool_calls) == ("", (ToolCall("stock", {"sku": 7}),))
    assert (second.text, second.model) == ("Quedan 3.", "served-1")
    assert second.usage == Usage(100, 10, 60)
    assert len(server.requests) == refused + 2
    last = server.requests[-1]
    result = {"type": "function_call_output", "call_id": "c1", "output": "3"}
    assert last.path.endswith("/v1/responses")
    assert last.json["input"] == [*ASK, THOUGHT, CALL, result]
    assert (last.json["store"], last.json["max_output_tokens"]) == (False, 900)
    assert last.json["tools"][0]["strict"] is False


def test_azures_older_address_names_the_deployment(serve, with_model):
    server = serve(reasoning_model)
    older = f"{server.url}/openai/deployments/ventas?api-version=2025-04-01-preview"

    with_model("azure", server, two_rounds, base_url=older, model="gpt-6-luna", thinking=True)

    sent = server.requests[0]
    assert (sent.path, sent.json["model"]) == ("/openai/v1/responses", "ventas")
    assert sent.headers["api-key"] == KEY


@pytest.mark.parametrize(("tools", "thinking"), [(None, True), (TOOLS, False)])
def test_all_else_stays_on_chat_completions(serve, complete, tools, thinking):
    server = serve(lambda request: chat_reply("Hola"))

    assert complete("openai", server, tools=tools, thinking=thinking).text == "Hola"
    assert [request.path for request in server.requests] == ["/v1/chat/completions"]


@pytest.mark.parametrize(
    "refusal", [error(404, "No route"), error(400, "Encrypted content is not supported")]
)
def test_a_server_that_only_chats_still_works(serve, complete, refusal):
    server = serve(lambda request: refusal if "responses" in request.path else chat_reply("Hola"))

    assert complete("openai", server, tools=TOOLS, thinking=True).text == "Hola"


def test_a_model_that_is_at_neither_address_stops_the_run(serve, complete):
    with pytest.raises(Stopped, match="no such model"):
        complete("openai", serve(lambda request: error(404, "No")), tools=TOOLS, thinking=True)


def incomplete(reason):
    details = {"reason": reason}
    return response(message_item("El cupón es"), status="incomplete", incomplete_details=details)


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (incomplete("max_output_tokens"), "cut the reply off"),
        (incomplete("content_filter"), "policy"),
        (incomplete("reasoning_deadline_exceeded"), "not known to be whole"),
        (incomplete(None), "not known to be whole"),
        (response(message_item("El"), status="in_progress"), "not known to be whole"),
        (response(message_item("El"), status=None), "not known to be whole"),
        (response(message_item("El", "incomplete")), "not known to be whole"),
        (response(message_item("El"), status="cancelled"), "broke the reply off"),
        (response(status="failed", error={"code": "server_error"}), "server_error"),
        (response(message_item("") | {"content": [{"type": "refusal"}]}), "declined"),
        (chat_reply("Hola"), "not a response"),
    ],
)
def test_only_a_completed_response_is_an_answer(serve, complete, reply, told):
    lost = complete("openai", serve(lambda request: reply), tools=TOOLS, thinking=True)

    assert told in lost.cause
