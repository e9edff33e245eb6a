"""One question, as each format logs it."""

import json
from datetime import UTC, datetime

from support.logs import assistant, chat, completion, user

Q, A = "¿Despachan a Coyhaique?", "Sí, en cinco días."
WHEN = datetime(2026, 3, 4, 12, tzinfo=UTC)
ISO, SECONDS = WHEN.isoformat(), WHEN.timestamp()
TOOL_CALL = [{"id": "c1", "type": "function", "function": {"name": "zonas", "arguments": "{}"}}]
TOOL_RESULT = {"role": "tool", "tool_call_id": "c1", "content": "Aysén: sí"}


def parts(role, text):
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


def otlp(*spans):
    def typed(span):
        pairs = [{"key": k, "value": {"stringValue": v}} for k, v in span["attributes"].items()]
        return {"traceId": "t1", "startTimeUnixNano": f"{SECONDS * 1e9:.0f}", **span} | {
            "attributes": pairs
        }

    return {"resourceSpans": [{"scopeSpans": [{"spans": [typed(span) for span in spans]}]}]}


def langchain(kind, text):
    return {"lc": 1, "id": ["langchain", "schema", kind], "kwargs": {"content": text}}


OPENINFERENCE = {
    "openinference.span.kind": "LLM",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.contents.0.message_content.text": Q,
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.content": A,
}
BEDROCK = {"schemaType": "ModelInvocationLog", "timestamp": ISO}
RUN = {"id": "r1", "trace_id": "t1", "dotted_order": "a.b"}
SHAPES = {
    "chat": [chat(Q, A, timestamp=ISO)],
    "chat with parts": [
        chat([{"type": "image_url", "image_url": {}}, {"type": "text", "text": Q}], A, ts=SECONDS)
    ],
    "chat in strings": [{key: json.dumps(v) for key, v in chat(Q, A).items()} | {"time": ISO}],
    "chat in a carrier": [{"message": json.dumps(chat(Q, A, timestamp=ISO))}],
    "a transcript": [{"messages": [user(Q), assistant(A)], "created_at": ISO}],
    "streamed chat": [
        {
            "timestamp": SECONDS * 1000,
            "request": {"messages": [user(Q)]},
            "response": [{"choices": [{"delta": {"content": text}}]} for text in (A[:4], A[4:])],
        }
    ],
    "responses": [
        {
            "request": {"model": "m", "input": [user([{"type": "input_text", "text": Q}])]},
            "response": {
                "created_at": SECONDS,
                "text": {"format": {"type": "text"}},
                "output": [
                    {"type": "reasoning", "summary": []},
                    assistant([{"type": "output_text", "text": A}], type="message"),
                ],
            },
        }
    ],
    "responses with text": [
        {"request": {"model": "m", "input": Q}, "response": {"output_text": A, "created": SECONDS}}
    ],
    "anthropic with a tool": [
        {
            "timestamp": ISO,
            "request": {
                "system": "Eres amable.",
                "messages": [
                    user(Q),
                    assistant([{"type": "tool_use", "name": "zonas", "input": {}}]),
                    user([{"type": "tool_result", "content": "Aysén: sí"}]),
                ],
            },
            "response": assistant(
                [{"type": "thinking", "thinking": "…"}, {"type": "text", "text": A}]
            ),
        }
    ],
    "genai": [
        otlp(
            {
                "attributes": {
                    "gen_ai.input.messages": parts("user", Q),
                    "gen_ai.output.messages": parts("assistant", A),
                }
            }
        )
    ],
    "genai spread": [
        otlp(
            {
                "attributes": {
                    "gen_ai.prompt.10.role": "user",
                    "gen_ai.prompt.10.content": Q,
                    "gen_ai.prompt.2.role": "user",
                    "gen_ai.prompt.2.content": "Hola",
                    "gen_ai.completion.0.content": A,
                }
            }
        )
    ],
    "genai events": [
        {
            "context": {"trace_id": "t1", "span_id": "s1"},
            "start_time": ISO,
            "attributes": {"gen_ai.system": "x"},
            "events": [
                {
                    "name": "gen_ai.user.message",
                    "attributes": {"content": json.dumps([{"text": Q}])},
                },
                {"name": "gen_ai.choice", "attributes": {"message": json.dumps([{"text": A}])}},
            ],
        }
    ],
    "openinference": [otlp({"attributes": OPENINFERENCE})],
    "a root span alone": [otlp({"attributes": {"input.value": Q, "output.value": A}})],
    "a phoenix frame": [
        {
            "context.span_id": "s1",
            "context.trace_id": "t1",
            "span_kind": "LLM",
            "start_time": ISO,
            "attributes.llm.input_messages": [{"message.role": "user", "message.content": Q}],
            "attributes.llm.output_messages": [{"message": assistant(A)}],
        }
    ],
    "a langfuse page": [
        {
            "data": [
                {"traceId": "t1", "type": "GENERATION", "startTime": ISO}
                | {"input": json.dumps([user(Q)]), "output": assistant(A)}
            ],
            "meta": {"page": 1},
        }
    ],
    "a langfuse trace": [
        {"id": "t1", "timestamp": ISO, "projectId": "p", "input": json.dumps(Q), "output": A}
    ],
    "langsmith": [
        RUN
        | {"run_type": "llm", "start_time": ISO}
        | {
            "inputs": {
                "messages": [[langchain("SystemMessage", "x"), langchain("HumanMessage", Q)]]
            }
        },
        RUN | {"outputs": {"generations": [[{"message": langchain("AIMessage", A)}]]}},
    ],
    "a langsmith root": [
        {"id": "r", "run_type": "chain", "start_time": ISO}
        | {"inputs": {"question": Q}, "outputs": {"answer": A}}
    ],
    "litellm": [
        {"call_type": "acompletion", "startTime": SECONDS}
        | {"messages": [user(Q)], "response": completion(A)},
        {"call_type": "aembedding", "startTime": SECONDS, "messages": [user("un documento")]},
    ],
    "bedrock converse": [
        BEDROCK
        | {"input": {"inputBodyJson": {"messages": [user([{"text": Q}])]}}}
        | {"output": {"outputBodyJson": {"output": {"message": assistant([{"text": A}])}}}}
    ],
    "bedrock titan": [
        BEDROCK
        | {"input": {"inputBodyJson": {"inputText": Q}}}
        | {"output": {"outputBodyJson": {"results": [{"outputText": A}]}}}
    ],
    "flat": [{"Fecha": "04-03-2026 12:00", "Pregunta del cliente": Q, "RESPUESTA": A}],
}
