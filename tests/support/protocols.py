"""An agent that thinks, calls a tool and then answers, as each protocol would send it.

Each function takes the pieces of the answer. `shows_calls` is the config that shows the call.
"""

import json
from dataclasses import dataclass, field

from support.wire import Streamed

THOUGHT = "La política da 30 días."
ARGUMENTS = {"q": "30 días"}
_WRITTEN = json.dumps(ARGUMENTS, ensure_ascii=False)


@dataclass
class Protocol:
    events: list
    framing: str = "sse"
    shows_calls: str = ""
    headers: dict = field(default_factory=dict)

    def line(self, event):
        text = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
        return f"data: {text}\n\n" if self.framing == "sse" else f"{text}\n"

    def content(self, events=None):
        return "".join(map(self.line, self.events if events is None else events)).encode()

    def reply(self, content=None, chunked=True):
        kinds = {"sse": "text/event-stream", "ndjson": "application/x-ndjson"}
        kind = kinds.get(self.framing, "application/json" if not self.headers else "text/plain")
        content = self.content() if content is None else content
        return Streamed([content], kind, chunked, headers=self.headers)


def openai(pieces):
    def chunk(finish=None, **delta):
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    call = {"index": 0, "id": "c1", "function": {"name": "policy", "arguments": _WRITTEN}}
    events = [
        chunk(role="assistant", content=""),
        chunk(reasoning_content=THOUGHT),
        chunk(tool_calls=[call]),
        *(chunk(content=piece) for piece in pieces),
        chunk("stop"),
        {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 4}},
        "[DONE]",
    ]
    return Protocol(events, shows_calls='answer = "choices.0.delta.content"')


def _response(pieces, status="completed"):
    said = {"type": "output_text", "text": "".join(pieces), "annotations": []}
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": THOUGHT}]},
        {"type": "function_call", "call_id": "c1", "name": "policy", "arguments": _WRITTEN},
        {"type": "message", "role": "assistant", "status": "completed", "content": [said]},
    ]
    output = output if status == "completed" else []
    return {"id": "resp_1", "object": "response", "status": status, "error": None, "output": output}


def responses(pieces):
    def event(kind, **fields):
        return {"type": f"response.{kind}", **fields}

    whole = _response(pieces)
    thought, call, message = whole["output"]
    events = [
        event("created", response=_response([], "in_progress")),
        event("reasoning_summary_text.delta", output_index=0, delta=THOUGHT),
        event("reasoning_summary_text.done", output_index=0, text=THOUGHT),
        event("output_item.done", output_index=0, item=thought),
        event("function_call_arguments.delta", output_index=1, delta=_WRITTEN),
        event("code_interpreter_call_code.delta", output_index=1, delta="print('30 días')"),
        event("output_item.done", output_index=1, item=call),
        *(event("output_text.delta", output_index=2, delta=piece) for piece in pieces),
        event("output_text.done", output_index=2, text="".join(pieces)),
        event("content_part.done", output_index=2, part=message["content"][0]),
        event("output_item.done", output_index=2, item=message),
        event("completed", response=whole),
    ]
    return Protocol(events, shows_calls='answer = "output_text"')


def anthropic(pieces):
    def block(kind, index, **fields):
        return {"type": f"content_block_{kind}", "index": index, **fields}

    events = [
        {"type": "message_start", "message": {"content": [], "stop_reason": None}},
        block("start", 0, content_block={"type": "thinking", "thinking": ""}),
        block("delta", 0, delta={"type": "thinking_delta", "thinking": THOUGHT}),
        block("start", 1, content_block={"type": "tool_use", "id": "c1", "name": "policy"}),
        block("delta", 1, delta={"type": "input_json_delta", "partial_json": _WRITTEN}),
        {"type": "ping"},
        block("start", 2, content_block={"type": "text", "text": ""}),
        *(block("delta", 2, delta={"type": "text_delta", "text": piece}) for piece in pieces),
        block("stop", 2),
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        {"type": "message_stop"},
    ]
    return Protocol(events, shows_calls='answer = "delta.text"')


def _candidate(*parts, **fields):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **fields}]}


_GEMINI_WORK = (
    {"text": THOUGHT, "thought": True},
    {"functionCall": {"name": "policy", "args": ARGUMENTS}},
)


def gemini(pieces):
    events = [
        *map(_candidate, _GEMINI_WORK),
        *(_candidate({"text": piece}) for piece in pieces),
        _candidate({"text": ""}, finishReason="STOP"),
    ]
    return Protocol(events, shows_calls='answer = "candidates.0.content.parts.0.text"')


def ag_ui(pieces):
    events = [
        {"type": "RUN_STARTED", "threadId": "t", "runId": "r"},
        {"type": "REASONING_MESSAGE_CONTENT", "messageId": "m0", "delta": THOUGHT},
        {"type": "THINKING_TEXT_MESSAGE_CONTENT", "delta": THOUGHT},
        {"type": "TOOL_CALL_START", "toolCallId": "c1", "toolCallName": "policy"},
        {"type": "TOOL_CALL_ARGS", "toolCallId": "c1", "delta": _WRITTEN},
        {"type": "TOOL_CALL_END", "toolCallId": "c1"},
        {"type": "TOOL_CALL_RESULT", "toolCallId": "c1", "role": "tool", "content": "30 días"},
        {"type": "STATE_DELTA", "delta": [{"op": "add", "path": "/plazo", "value": "30 días"}]},
        {"type": "TEXT_MESSAGE_START", "messageId": "m1", "role": "assistant"},
        *({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m1", "delta": p} for p in pieces),
        {"type": "TEXT_MESSAGE_END", "messageId": "m1"},
        {"type": "RUN_FINISHED", "threadId": "t", "runId": "r"},
    ]
    return Protocol(events, shows_calls='tool_calls = "tool_calls"')


def vercel_events(pieces):
    call = {"toolCallId": "c1", "toolName": "policy"}
    events = [
        {"type": "start"},
        {"type": "start-step"},
        {"type": "reasoning-delta", "id": "0", "delta": THOUGHT},
        {"type": "tool-input-delta", "toolCallId": "c1", "inputTextDelta": _WRITTEN},
        {"type": "tool-input-available", **call, "input": ARGUMENTS},
        {"type": "tool-output-available", "toolCallId": "c1", "output": "30 días"},
        {"type": "finish-step"},
        {"type": "start-step"},
        {"type": "text-start", "id": "1"},
        *({"type": "text-delta", "id": "1", "delta": piece} for piece in pieces),
        {"type": "text-end", "id": "1"},
        {"type": "finish-step"},
        {"type": "finish", "finishReason": "stop"},
        "[DONE]",
    ]
    return Protocol(events, shows_calls='tool_calls = "tool_calls"')


def vercel_data(pieces):
    parts = [
        ("f", {"messageId": "m1"}),
        ("g", THOUGHT),
        ("9", {"toolCallId": "c1", "toolName": "policy", "args": ARGUMENTS}),
        ("a", {"toolCallId": "c1", "result": "30 días"}),
        ("e", {"finishReason": "tool-calls", "isContinued": False}),
        ("f", {"messageId": "m2"}),
        *(("0", piece) for piece in pieces),
        ("e", {"finishReason": "stop", "isContinued": False}),
        ("d", {"finishReason": "stop"}),
    ]
    events = [f"{code}:{json.dumps(value, ensure_ascii=False)}" for code, value in parts]
    return Protocol(
        events, "vercel", 'tool_calls = "tool_calls"', {"x-vercel-ai-data-stream": "v1"}
    )


def dify(pieces):
    events = [
        {"event": "agent_thought", "thought": THOUGHT, "tool": "policy", "tool_input": _WRITTEN},
        *({"event": "agent_message", "answer": piece} for piece in pieces),
        {"event": "message_end", "metadata": {"usage": {"total_tokens": 9}}},
        {"event": "tts_message_end", "audio": ""},
    ]
    return Protocol(events)


def ollama(pieces):
    def chunk(done=False, **message):
        return {"model": "m", "message": {"role": "assistant", **message}, "done": done}

    events = [
        chunk(content="", thinking=THOUGHT),
        *(chunk(content=piece) for piece in pieces),
        chunk(True, content="") | {"done_reason": "stop"},
    ]
    return Protocol(events, "ndjson")


def whole_openai(pieces):
    message = {"role": "assistant", "content": f"<think>{THOUGHT}</think>{''.join(pieces)}"}
    return Protocol([{"choices": [{"message": message, "finish_reason": "stop"}]}], "json")


def whole_responses(pieces):
    return Protocol([_response(pieces)], "json", 'answer = "output.0.content.0.text"')


def whole_anthropic(pieces):
    blocks = [
        {"type": "thinking", "thinking": THOUGHT},
        {"type": "text", "text": "".join(pieces)},
        {"type": "tool_use", "id": "c1", "name": "policy", "input": ARGUMENTS},
    ]
    reply = {"type": "message", "content": blocks, "stop_reason": "tool_use"}
    return Protocol([reply], "json", 'answer = "content.0.text"')


def whole_gemini(pieces):
    reply = _candidate(*_GEMINI_WORK, {"text": "".join(pieces)}, finishReason="STOP")
    return Protocol([reply], "json", 'answer = "candidates.0.content.parts.0.text"')


def whole_bedrock(pieces):
    content = [
        {"reasoningContent": {"reasoningText": {"text": THOUGHT}}},
        {"text": "".join(pieces)},
        {"toolUse": {"toolUseId": "c1", "name": "policy", "input": ARGUMENTS}},
    ]
    reply = {"output": {"message": {"role": "assistant", "content": content}}}
    path = 'answer = "output.message.content.0.text"'
    return Protocol([reply | {"stopReason": "tool_use"}], "json", path)


PROTOCOLS = [
    *(openai, responses, anthropic, gemini, ag_ui, vercel_events, vercel_data, dify, ollama),
    *(whole_openai, whole_responses, whole_anthropic, whole_gemini, whole_bedrock),
]
