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


def otlp_logs(*events):
    def typed(value):
        if not isinstance(value, dict):
            return {"stringValue": value}
        return {
            "kvlistValue": {"values": [{"key": k, "value": typed(v)} for k, v in value.items()]}
        }

    ids = {"traceId": "t1", "spanId": "s1", "observedTimeUnixNano": f"{SECONDS * 1e9:.0f}"}
    records = [ids | {"eventName": name, "body": typed(body)} for name, body in events]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


def mlflow_trace(question, answer):
    def span(name, parent, kind, inputs, outputs):
        values = {"spanType": kind, "spanInputs": inputs, "spanOutputs": outputs}
        attributes = {f"mlflow.{key}": json.dumps(value) for key, value in values.items()}
        return {"trace_id": "AQ==", "span_id": name, "parent_span_id": parent} | {
            "attributes": attributes
        }

    spans = [
        span("a", None, "UNKNOWN", {"question": question}, answer),
        span("b", "a", "CHAT_MODEL", {"messages": [user(question)]}, completion(answer)),
    ]
    info = {"trace_id": "tr-1", "trace_location": {}, "request_time": ISO}
    return {"info": info, "data": {"spans": spans}}


OPENINFERENCE = {
    "openinference.span.kind": "LLM",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.contents.0.message_content.text": Q,
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.content": A,
}
BEDROCK = {"schemaType": "ModelInvocationLog", "timestamp": ISO}
GUARDED = [
    {"guardContent": {"text": {"text": text, "qualifiers": [qualifier]}}}
    for text, qualifier in (("Zonas de despacho", "grounding_source"), (Q, "query"))
]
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
    "genai log events": [
        otlp_logs(("gen_ai.user.message", {"content": Q})),
        otlp_logs(("gen_ai.choice", {"message": assistant(A)})),
    ],
    "genai inference details": [
        {
            "event_name": "gen_ai.client.inference.operation.details",
            "observed_timestamp": ISO,
            "attributes": {
                "gen_ai.input.messages": json.loads(parts("user", Q)),
                "gen_ai.output.messages": json.loads(parts("assistant", A)),
            },
        }
    ],
    "mlflow": [mlflow_trace(Q, A)],
    "mlflow without spans": [
        mlflow_trace(Q, A)["info"]
        | {"trace_metadata": {}, "request_preview": json.dumps({"question": Q})}
        | {"response_preview": json.dumps(A)}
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
    "bedrock with a guardrail": [
        BEDROCK
        | {"input": {"inputBodyJson": {"messages": [user(GUARDED)]}}}
        | {"output": {"outputBodyJson": {"output": {"message": assistant([{"text": A}])}}}}
    ],
    "bedrock titan": [
        BEDROCK
        | {"input": {"inputBodyJson": {"inputText": Q}}}
        | {"output": {"outputBodyJson": {"results": [{"outputText": A}]}}}
    ],
    "flat": [{"Fecha": "04-03-2026 12:00", "Pregunta del cliente": Q, "RESPUESTA": A}],
}
