"""Amazon Bedrock's Converse, to and from OpenAI's shape."""

import orjson

from baremo.formats.json_values import JsonObject, as_object
from baremo.formats.messages.content import said_in
from baremo.providers.completion import ChatRequest, Completion
from baremo.providers.faults import FaultKind, ModelFault
from baremo.providers.options import RequestOptions
from baremo.providers.protocols.anthropic import alternating_turns, openai_call, system_text


def request(chat: ChatRequest, options: RequestOptions) -> JsonObject:
    said = alternating_turns(chat.messages, _blocks)
    if said and said[0]["role"] != "user":  # most models refuse that, and a blank text too
        said.insert(0, {"role": "user", "content": [{"text": "."}]})
    body: JsonObject = {"messages": said}
    if (system := system_text(chat.messages)).strip():
        body["system"] = [{"text": system}]
    if inference := options.fields(chat.limit):
        body["inferenceConfig"] = inference
    if chat.tools:
        body["toolConfig"] = {"tools": [_tool(tool["function"]) for tool in chat.tools]}
    if chat.schema and options.json_modes:
        structure = {"jsonSchema": {"name": "reply", "schema": orjson.dumps(chat.schema).decode()}}
        body["outputConfig"] = {"textFormat": {"type": "json_schema", "structure": structure}}
    return body


def read(document: JsonObject) -> Completion:
    content = as_object(as_object(document.get("output")).get("message")).get("content")
    if not isinstance(content, list):
        raise ModelFault(FaultKind.TRANSIENT, "sent JSON that is not a reply of Converse")
    blocks = [as_object(block) for block in content]
    text = said_in(blocks)
    uses = (as_object(block["toolUse"]) for block in blocks if "toolUse" in block)
    calls = [openai_call(use | {"id": use.get("toolUseId")}) for use in uses]
    # Signed reasoning must come back intact, and a blank text is refused.
    kept = [block for block in blocks if str(block.get("text", "-")).strip()]
    turn = {"role": "assistant", "content": text, "tool_calls": calls, "blocks": kept}
    ending = document.get("stopReason")
    return Completion(turn, ending)


def _blocks(message: JsonObject) -> list[JsonObject]:
    text = said_in(message.get("content"))
    if call_id := message.get("tool_call_id"):
        return [{"toolResult": {"toolUseId": call_id, "content": [{"text": text}]}}]
    return [{"text": text}] if text.strip() else []


def _tool(function: JsonObject) -> JsonObject:
    described = {
        key: function[key] for key in ("name", "description", "strict") if function.get(key)
    }
    schema = function.get("parameters") or {"type": "object"}
    return {"toolSpec": described | {"inputSchema": {"json": schema}}}
