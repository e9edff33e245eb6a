import json

import pytest

from baremo.domain.cases import Message
from support.log_shapes import ISO, SECONDS, SHAPES, TOOL_CALL, TOOL_RESULT, A, Q
from support.logs import assistant, chat, completion, jsonl, read, user


@pytest.fixture
def questions(tmp_path):
    def questions(*records, **config):
        (tmp_path / "log").write_bytes(jsonl(*records))
        return read(tmp_path / "log", **config)[0]

    return questions


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_its_question_answer_and_time(questions, shape):
    assert [(q.question, q.answer, q.time) for q in questions(*SHAPES[shape])] == [(Q, A, SECONDS)]


def test_earlier_turns_are_kept_without_the_system_prompt_or_tools(questions):
    messages = [
        {"role": "system", "content": "Eres amable."},
        user("Hola"),
        assistant(None, tool_calls=TOOL_CALL),
        TOOL_RESULT,
        assistant("Dime."),
        user(Q),
    ]
    (call,) = questions({"messages": messages})
    assert call.history == (Message("user", "Hola"), Message("assistant", "Dime."))


def test_an_agents_loop_is_one_question_even_when_two_users_interleave(questions):
    first = chat(Q) | {"response": completion("Déjame ver.", tool_calls=TOOL_CALL)}
    steps = [user(Q), assistant(None, tool_calls=TOOL_CALL), TOOL_RESULT]
    second = {"request": {"messages": steps}, "response": completion(A)}
    assert [call.answer for call in questions(first, second)] == [A]
    assert len(questions(first, first, second, second)) == 2
    assert len(questions(first, second, first, second)) == 2


def test_a_trace_gives_its_user_and_rating_to_its_model_call(questions):
    scores = [
        {"name": "toxicity", "value": 0, "source": "API"},
        {"name": "user-feedback", "value": 0, "source": "API", "comment": "No era eso"},
    ]
    trace = {"id": "t1", "userId": "u-7", "input": "otra forma", "scores": scores}
    generation = {"traceId": "t1", "type": "GENERATION", "startTime": ISO, "input": [user(Q)]}
    (call,) = questions({"trace": trace, "observations": [generation]})
    assert (call.question, call.user, call.liked, call.comment) == (Q, "u-7", False, "No era eso")


@pytest.mark.parametrize("text", ['{"error": 500}', "[1, 2]", '[{"sku": "A"}]', "[urgente] ayuda"])
def test_pasted_json_stays_the_text_that_it_is(questions, text):
    calls = questions(chat(text, text), {"question": text, "answer": text})
    assert [(call.question, call.answer) for call in calls] == [(text, text)] * 2


@pytest.mark.parametrize(
    ("values", "liked"),
    [
        ([1, 0, -1], [True, False, False]),
        ([5, 1, 3, "2", "NaN"], [True, False, None, False, None]),
        (["thumbs_down", "👍", "Malo", True, "quizás"], [False, True, False, True, None]),
    ],
)
def test_ratings(questions, values, liked):
    calls = questions(*({"question": Q, "answer": A, "feedback": value} for value in values))
    assert [call.liked for call in calls] == liked


def test_a_mapping_reaches_into_lists_and_strings(questions):
    record = {"evento": json.dumps({"turnos": [{"dice": Q}]}), "quien.id": 7, "nota": "R"}
    fields = {"question": "evento.turnos.-1.dice", "user": "quien.id", "feedback": "nota"}
    (call,) = questions(record, fields=fields, bad_feedback=["r"])
    assert (call.question, call.user, call.liked) == (Q, "7", False)


def test_retrieved_passages_are_not_taken_for_questions(questions):
    record = {"q": Q, "results": [{"text": "Despachamos a todo Chile."}]}
    assert questions(record) == []
    assert [call.question for call in questions(record, fields={"question": "q"})] == [Q]


def test_every_outside_sample_gives_its_expected_questions(shared_data):
    expected = json.loads((shared_data / "logs" / "expected.json").read_text("utf-8"))
    for name, sample in expected.items():
        calls, reading = read(shared_data / "logs" / name)
        assert sorted(c.question for c in calls) == sorted(set(sample["questions"])), name
        assert not reading.malformed.count + reading.unknown.count, name
