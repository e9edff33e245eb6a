"""The exports of chat products and tracing platforms, and what in them is not a question."""

import json
from collections import Counter

import polars as pl
import pytest

from baremo.stages.ingest.calls import Call
from baremo.stages.ingest.extract import questions_in
from support import export_shapes as shapes
from support.export_shapes import COMMENT, EXPORTS, TURNS
from support.log_shapes import (
    BEDROCK,
    ISO,
    SECONDS,
    TOOL_CALL,
    TOOL_RESULT,
    A,
    Q,
    mlflow_trace,
    otlp,
)
from support.logs import assistant, chat, counts, ingest, jsonl, read, user

each_export = pytest.mark.parametrize("export", EXPORTS, ids=lambda export: export.__name__)
JUDGED = "Evalúa si la respuesta es correcta"


@pytest.fixture
def questions(tmp_path):
    def questions(*records, **config):
        (tmp_path / "log").write_bytes(jsonl(*records))
        calls, stats = read(tmp_path / "log", **config)
        assert not stats.unknown.count + stats.malformed.count
        return calls

    return questions


@pytest.fixture
def project(make_project):
    return make_project()


def history(call):
    return [turn.content for turn in call.history]


@each_export
def test_an_export_gives_every_question_with_all_that_it_holds(questions, export):
    calls, holds = questions(*export(TURNS)), EXPORTS[export]
    assert [[*history(call), call.question, call.answer] for call in calls] == [
        TURNS[:2],
        TURNS[:4],
        TURNS,
    ]
    assert [call.time for call in calls] == [
        SECONDS + after if "time" in holds else None for after in (0, 120, 240)
    ]
    assert {call.user for call in calls} == {"7" if "user" in holds else None}
    rated = (False, COMMENT) if "feedback" in holds else (None, None)
    assert [(call.liked, call.comment) for call in calls] == [(None, None), rated, (None, None)]


@pytest.mark.parametrize(
    "export",
    [shapes.sharegpt, shapes.rasa_tracker, shapes.open_webui],
)
def test_a_conversation_that_grew_adds_only_its_new_question(project, tmp_path, export):
    for name, turns, new in (("monday.json", TURNS[:4], 2), ("tuesday.json", TURNS, 1)):
        (tmp_path / name).write_bytes(jsonl(*export(turns)))
        assert ingest(project, paths=[str(tmp_path / name)]).questions == new
    assert counts(project) == {TURNS[0]: 1, "[SECRET_1]": 1, TURNS[4]: 1}


def test_a_conversation_that_is_saved_at_each_turn_counts_each_question_once(questions):
    records = [*shapes.saved(TURNS[:2]), *shapes.saved(TURNS[:4]), *shapes.saved(TURNS)]
    assert sorted(call.question for call in questions(*records)) == sorted(TURNS[::2])


def test_a_request_with_a_session_is_still_one_question(questions):
    request = {"session_id": "c1", "messages": [user("Hola"), assistant("Dime."), user(Q)]}
    assert [call.question for call in questions(request)] == [Q]


def test_a_history_is_a_conversation_only_with_no_other_text_beside_it(questions, tmp_path):
    record = {"chatId": "c1", "history": [user(Q), assistant(A)]}
    assert [(call.question, call.answer) for call in questions(record)] == [(Q, A)]
    (tmp_path / "log").write_bytes(jsonl(record | {"q": "Gracias"}))
    assert read(tmp_path / "log")[0] == []


@pytest.mark.parametrize("steps", [[], [assistant(None, tool_calls=TOOL_CALL), TOOL_RESULT]])
def test_a_question_whose_text_was_not_logged_does_not_repeat_the_one_before(tmp_path, steps):
    request = {"messages": [user(Q), assistant(A), user([]), *steps]}
    (tmp_path / "log").write_bytes(jsonl({"request": request, "response": "Es un gato."}))
    assert read(tmp_path / "log")[0] == []


EXCHANGE = [user(Q), assistant(A)]
SHAREGPT = [{"from": "human", "value": Q}, {"from": "gpt", "value": A}]


@pytest.mark.parametrize(
    "record",
    [
        {"version": 2, "conversations": {"first": {"messages": EXCHANGE}}},
        {"version": 2, "c1": {"messages": EXCHANGE}, "c2": None},
        {"ana": EXCHANGE},
        {"c1": {"-N1": user(Q), "-N2": assistant(A)}},
        {"c1": [{"pregunta": Q, "respuesta": A}]},
        {"id": "c1", "title": "Zonas de despacho", "items": SHAREGPT},
        {"id": "c1", "chat": {"messages": EXCHANGE}},
        {"id": "c1", "messages": [{"is_bot": False, "text": Q}, {"is_bot": True, "text": A}]},
    ],
)
def test_other_ways_to_hold_a_conversation(questions, record):
    assert [(call.question, call.answer) for call in questions(record)] == [(Q, A)]


def test_a_page_of_messages_from_several_sessions_is_not_one_conversation(questions):
    said = [("a", "user", Q), ("b", "user", "Hola"), ("a", "bot", A), ("b", "bot", "Dime.")]
    page = {"messages": [{"chat_id": at, "sender": who, "text": text} for at, who, text in said]}
    assert {call.question: call.answer for call in questions(page)} == {Q: A, "Hola": "Dime."}


def test_a_conversations_own_names_for_its_speakers_can_be_mapped(questions):
    record = {"id": 1, "turns": [{"speaker": "P", "text": Q}, {"speaker": "Luna", "text": A}]}
    fields = {"speaker": "speaker", "user_speakers": ["P"], "bot_speakers": ["Luna"]}
    assert [(call.question, call.answer) for call in questions(record, fields=fields)] == [(Q, A)]


def test_rasas_commands_are_no_questions_and_a_restart_clears_the_history(questions):
    turns = [
        Q,
        "¿Qué tamaño?",
        '/inform{"size": "L"}',
        A,
        "/restart",
        "Hola.",
        "¿Y a Arica?",
        "No.",
    ]
    first, second = questions(*shapes.rasa_tracker(turns))
    assert (first.question, first.answer) == (Q, "¿Qué tamaño?")
    assert (second.question, history(second)) == ("¿Y a Arica?", ["Hola."])


def test_each_branch_of_open_webui_has_its_own_history(questions):
    (record,) = shapes.open_webui(TURNS)
    tree = record["chat"]["history"]["messages"]
    thinking = '<details type="reasoning" done="true">\n> Veamos.\n</details>\n'
    tree["again"] = {"role": "assistant", "parentId": "m0", "content": thinking + "¿De qué cuenta?"}
    tree["other"] = {"role": "user", "parentId": "again", "content": "La de ahorro"}
    tree["m0"]["childrenIds"].append("again")
    tree["m1"]["annotation"] = {"rating": 1}
    calls = {call.question: call for call in questions(record)}
    assert (calls[TURNS[0]].answer, calls[TURNS[0]].liked) == (TURNS[1], True)
    assert history(calls["La de ahorro"]) == [TURNS[0], "¿De qué cuenta?"]
    assert history(calls[TURNS[2]]) == TURNS[:2]


def test_difys_feedback_export_gives_no_answer_that_it_cut(questions):
    rows = [
        {"feedback_id": at, "message_id": at, "conversation_id": "c1", "user_query": Q}
        | {"ai_response": answer, "feedback_rating_raw": "like", "message_date": ISO}
        for at, answer in enumerate([A, "a" * 500 + "..."], 1)
    ]
    calls = questions({"export_info": {"total_records": 2}, "feedback_data": rows})
    assert [(call.answer, call.liked, call.history) for call in calls] == [
        (A, True, ()),
        (None, True, ()),
    ]


def event(span, name, body):
    """A log record as the Python SDK prints it."""
    ids = {"trace_id": "0x1", "span_id": span, "timestamp": None, "observed_timestamp": ISO}
    return {"body": body, "attributes": {}, "event_name": f"gen_ai.{name}"} | ids


def test_the_events_of_an_agents_loop_are_one_question_even_among_others(questions):
    request = [
        ("system.message", {"content": "Eres un banco."}),
        ("user.message", {"content": TURNS[0]}),
        ("assistant.message", {"content": TURNS[1]}),
        ("user.message", {"content": TURNS[2]}),
    ]
    first = [*request, ("choice", {"message": {"tool_calls": TOOL_CALL}})]
    second = [*request, ("tool.message", {"content": "5"}), ("choice", {"message": assistant(A)})]
    records = [event("0xa", *one) for one in first] + [event("0xb", *one) for one in second]
    records.insert(2, event("0xc", "user.message", {"content": Q}) | {"trace_id": "0x2"})
    assert [(call.question, call.answer, history(call)) for call in questions(*records)] == [
        (TURNS[2], A, TURNS[:2]),
        (Q, None, []),
    ]


def test_events_outside_any_trace_are_told_apart_by_their_answers(questions):
    pair = [("user.message", {"content": Q}), ("choice", {"message": assistant(A)})]
    records = [event("0x00", *one) | {"trace_id": "0x0000"} for one in pair * 2]
    assert [(call.answer, call.history) for call in questions(*records)] == [(A, ())] * 2


def test_only_the_users_words_are_taken_from_a_prompt_tagged_for_a_guardrail(questions):
    tag = "amazon-bedrock-guardrails-guardContent_xyz"
    body = {"messages": [user(f"Responde con cortesía.\n<{tag}>\n{Q}\n</{tag}>")]}
    assert [call.question for call in questions(BEDROCK | {"input": {"inputBodyJson": body}})] == [
        Q
    ]


def test_langfuses_score_columns_are_feedback_unless_they_may_be_an_evaluators(tmp_path):
    header = ["id", "timestamp", "userId", "sessionId", "input", "user_anger", "user-feedback"]
    rows = [
        [f"t{at}", ISO, "1", "s", json.dumps(Q), "[1]", cell]
        for at, cell in enumerate(["[0]", "[1]", "null", '["negative"]'])
    ]
    pl.DataFrame(rows, header, orient="row").write_csv(tmp_path / "traces.csv")
    assert [call.liked for call in read(tmp_path / "traces.csv")[0]] == [False, True, None, False]


def test_an_mlflow_trace_gives_its_user_and_a_persons_feedback(questions):
    trace = mlflow_trace(Q, A)
    trace["info"]["trace_metadata"] = {"mlflow.trace.user": "7"}
    trace["info"]["assessments"] = [
        {"assessment_name": "user_feedback", "source": {"source_type": source}}
        | {"feedback": {"value": value}, "rationale": COMMENT}
        for source, value in (("LLM_JUDGE", True), ("HUMAN", False))
    ]
    for record in (trace, {"trace_id": "tr-1", "trace": json.dumps(trace), "request": "{'a': 1}"}):
        (call,) = questions(record)
        assert (call.question, call.user, call.liked, call.comment) == (Q, "7", False, COMMENT)


@pytest.mark.parametrize(
    "text",
    [
        *("<redacted>", "[REDACTED]", "__REDACTED__", "redacted-by-litellm", "REDACTED"),
        *("__REDACTED__\n__REDACTED__", "***REDACTED***", "[Scrubbed due to 'password']"),
        *("<fully masked due to failed mask function>", "[content redacted]"),
    ],
)
def test_redacted_text_is_neither_a_question_nor_an_answer(text):
    left_out = Counter()
    asked = ["¿Qué es [REDACTED]?", "[REDACTED] es mi correo", "[redacted] y [redacted]"]
    calls = questions_in([Call(question, answer=text) for question in (text, *asked)], left_out)
    assert [(call.question, call.answer) for call in calls] == [(one, None) for one in asked]
    assert left_out == {"redacted": 1}


def span(name, parent, kind, text):
    attributes = {"openinference.span.kind": kind, "input.value": text}
    return {"spanId": name, "parentSpanId": parent, "attributes": attributes}


def test_an_evaluator_inside_a_trace_leaves_the_users_question(questions):
    spans = [span("a", "root", "LLM", Q), span("b", "chain", "LLM", JUDGED)]
    spans += [span("chain", "judge", "CHAIN", "x"), span("judge", "root", "EVALUATOR", "x")]
    assert [call.question for call in questions(otlp(*spans, span("root", "", "CHAIN", Q)))] == [Q]


def test_ingest_says_how_many_prompts_it_left_out_and_why(project, tmp_path):
    scorer = mlflow_trace(JUDGED, "Sí")
    scorer["info"]["tags"] = {"mlflow.trace.sourceScorer": "correctness"}
    judges = [
        scorer,
        otlp(span("a", "root", "LLM", JUDGED), span("root", "", "EVALUATOR", "x")),
        {"id": "f1", "timestamp": ISO, "sessionId": None, "input": [user(JUDGED)]}
        | {"environment": "langfuse-llm-as-a-judge"},
        {"id": "s1", "run_type": "llm", "inputs": {"messages": [user(JUDGED)]}}
        | {"extra": {"metadata": {"reference_run_id": "s0"}}},
    ]
    (tmp_path / "log.jsonl").write_bytes(jsonl(*judges, chat("__REDACTED__"), chat(Q)))
    result = ingest(project, paths=[str(tmp_path / "log.jsonl")])
    assert (result.questions, result.left_out) == (1, {"evaluator": 4, "redacted": 1})
