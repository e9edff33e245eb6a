"""Each provider as a loopback handler that enforces its documented rules."""

import json
from urllib.parse import unquote

from support.loopback import Reply

KEY = "key-for-tests-only"
VERDICT = json.dumps({"reasoning": "Correcta.", "score": 2})

_COMMON = {"model", "messages", "temperature", "tools", "response_format"}
# The base path, the key's variable and a model's name.
SETUPS = {
    "deepseek": ("", "DEEPSEEK_API_KEY", "deepseek-flash"),
    "openai": ("/v1", "OPENAI_API_KEY", "gpt-6-luna"),
    "azure": ("/openai/v1", "AZURE_OPENAI_API_KEY", "our-deployment"),
    "anthropic": ("", "ANTHROPIC_API_KEY", "claude-haiku-5-5"),
    "gemini": ("/v1beta/openai", "GEMINI_API_KEY", "gemini-3.8-flash"),
    "bedrock": ("", "AWS_BEARER_TOKEN_BEDROCK", "us.amazon.nova-pro-v1:0"),
    "ollama": ("/v1", None, "llama3.2"),
    "compatible": ("/v1", None, None),
}


def error(status, message, headers=None, **fields):
    return Reply({"error": {"message": message, **fields}}, status, headers or {})


def chat_reply(content, finish="stop", usage=None, **message):
    return {
        "model": "served-1",
        "system_fingerprint": "fp_1",
        "choices": [{"message": {"content": content, **message}, "finish_reason": finish}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, **(usage or {})},
    }


def anthropic_reply(*blocks, stop="end_turn"):
    usage = {
        "input_tokens": 30,
        "cache_read_input_tokens": 60,
        "cache_creation_input_tokens": 10,
        "output_tokens": 10,
    }
    return {"model": "served-1", "content": list(blocks), "stop_reason": stop, "usage": usage}


def response(*output, status="completed", **fields):
    """Of OpenAI's Responses API."""
    usage = {
        "input_tokens": 100,
        "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 0},
        "output_tokens": 10,
        "output_tokens_details": {"reasoning_tokens": 4},
        "total_tokens": 110,
    }
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": "served-1",
        "status": status,
        "error": None,
        "incomplete_details": None,
        "output": list(output),
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": usage,
        **fields,
    }


def message_item(text, status="completed"):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {"type": "message", "id": "msg_1", "role": "assistant"}
    return item | {"status": status, "content": content}


def converse_reply(*blocks, stop="end_turn"):
    usage = {"inputTokens": 40, "cacheReadInputTokens": 60, "outputTokens": 10, "totalTokens": 110}
    output = {"message": {"role": "assistant", "content": list(blocks)}}
    return {"output": output, "stopReason": stop, "usage": usage, "metrics": {"latencyMs": 1}}


def aws_error(status, name, message):
    return Reply({"message": message}, status, {"x-amzn-ErrorType": f"{name}:http://internal/"})


def deepseek(request):
    body = request.json
    if refusal := _refusal(request, "deepseek", {"max_tokens", "thinking"}):
        return refusal
    wanted = body.get("response_format", {}).get("type")
    if wanted == "json_schema":
        return error(400, "This type is unavailable now")
    if wanted and "json" not in json.dumps(body["messages"]).lower():
        return error(400, "The prompt must contain the word")
    if body.get("thinking") != {"type": "disabled"}:
        return chat_reply("", "length", reasoning_content="Let me think")
    usage = {"prompt_cache_hit_tokens": 60, "prompt_cache_miss_tokens": 40}
    return "\n\n\n" + json.dumps(chat_reply(VERDICT, usage=usage))


def openai(request, provider="openai"):
    body = request.json
    if refusal := _refusal(request, provider, {"max_completion_tokens", "reasoning_effort"}):
        return refusal
    if "reasoning_effort" in body and body["model"] in ("gpt-6.3-astra", "reasoning-deployment"):
        return error(400, "Unsupported value 'none'", param="reasoning_effort")
    if "temperature" in body and body.get("reasoning_effort") != "none":
        return error(400, "Unsupported with reasoning", param="temperature")
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    if schema and not _is_strict(schema):
        return error(400, "Invalid schema")
    return chat_reply(VERDICT, usage={"prompt_tokens_details": {"cached_tokens": 60}})


def azure(request):
    return openai(request, "azure")


def gemini(request):
    if refusal := _refusal(request, "gemini", {"max_tokens"}):
        return Reply([refusal.body], 400)
    return chat_reply(VERDICT)


def ollama(request):
    return _refusal(request, "ollama", {"max_tokens", "reasoning_effort"}) or chat_reply(VERDICT)


def compatible(request):
    return _refusal(request, "compatible", {"max_tokens"}) or chat_reply(VERDICT)


def anthropic(request):
    body, headers = request.json, request.headers
    if request.path != "/v1/messages":
        return error(404, "Not found")
    if headers.get("x-api-key") != KEY:
        return error(401, "Invalid key")
    roles = [message["role"] for message in body["messages"]]
    output = body.get("output_config", {}).get("format")
    valid = (
        headers.get("anthropic-version") == "2026-10-21"
        and {"model", "max_tokens"} <= body.keys()
        and body.keys() - {"model", "max_tokens", "messages"}
        <= {"system", "tools", "output_config", "thinking"}
        and roles == (["user", "assistant"] * len(roles))[: len(roles)]
        and all("input_schema" in tool for tool in body.get("tools", ()))
        and (not output or (output["type"] == "json_schema" and _is_strict(output["schema"])))
    )
    if not valid:
        return error(400, "Invalid request")
    thinking = {"type": "thinking", "thinking": '{"score": 0}', "signature": "s"}
    return anthropic_reply(thinking, {"type": "text", "text": VERDICT})


def bedrock(request):
    body = request.json
    if unquote(request.path) != f"/model/{SETUPS['bedrock'][2]}/converse":
        return aws_error(404, "UnknownOperationException", "Not found")
    if request.headers["Authorization"] != f"Bearer {KEY}":
        return aws_error(403, "AccessDeniedException", "Authentication failed")
    roles = [message["role"] for message in body["messages"]]
    blocks = [block for message in body["messages"] for block in message["content"]]
    output = body.get("outputConfig", {}).get("textFormat")
    valid = (
        body.keys() <= {"messages", "system", "inferenceConfig", "toolConfig", "outputConfig"}
        and body.get("inferenceConfig", {}).keys() <= {"maxTokens", "temperature"}
        and roles == (["user", "assistant"] * len(roles))[: len(roles)]
        and all(len(block) == 1 and block.get("text", "-").strip() for block in blocks)
        and (not output or _is_strict(json.loads(output["structure"]["jsonSchema"]["schema"])))
    )
    if not valid:
        return aws_error(400, "ValidationException", "Invalid request")
    thinking = {"reasoningContent": {"reasoningText": {"text": '{"score": 0}', "signature": "s"}}}
    return converse_reply(thinking, {"text": VERDICT})


HANDLERS = {
    handler.__name__: handler
    for handler in (deepseek, openai, azure, anthropic, gemini, bedrock, ollama, compatible)
}


def _refusal(request, provider, extras):
    """Its messages name no field, so that a wrong one cannot be mended by trying again."""
    path, variable, model = SETUPS[provider]
    if request.path != f"{path}/chat/completions":
        return error(404, "Not found")
    sent = {name: request.headers[name] for name in ("Authorization", "api-key")}
    wanted = {"Authorization": None, "api-key": None}
    if variable:
        wanted |= {"api-key": KEY} if provider == "azure" else {"Authorization": f"Bearer {KEY}"}
    if sent != wanted:
        return error(401, "Wrong key")
    if request.json.keys() - _COMMON - extras or (model and "model" not in request.json):
        return error(400, "Invalid request")
    return None


def _is_strict(schema):
    closed = schema.get("additionalProperties") is False
    return closed and schema["required"] == list(schema["properties"])
