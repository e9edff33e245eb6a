"""What a judge asks for, and asks for again, when baremo's own choice spoiled a reply."""

import json

import pytest

from baremo.domain.answers import Missing, Usage
from baremo.domain.metrics import Metric
from baremo.scoring.judges.prompts import reply_schema
from support.providers import VERDICT, chat_reply, error

ASK = [{"role": "user", "content": "Reply in json."}]
SCHEMA = reply_schema(Metric("bias", 0.9))


def read(completion):
    try:
        json.loads(completion.text)
    except ValueError:
        return Missing("No score")
    return completion


@pytest.fixture
def judged(with_model):
    def run(server, times=1, provider="openai", **settings):
        async def work(model):
            calls = range(times)
            return [await model.complete_and_read(ASK, read, json_schema=SCHEMA) for _ in calls]

        return with_model(provider, server, work, judging=True, **{"retries": 0, **settings})

    return run


def limits(server):
    return [request.json["max_completion_tokens"] for request in server.requests]


def needing(*lengths, cut=None):
    """A judge whose verdicts take so many tokens. The last length repeats."""
    left = list(lengths)

    def judge(request):
        limit = request.json["max_completion_tokens"]
        if limit < left[0]:
            return cut or chat_reply(VERDICT[:9], "length", {"completion_tokens": limit})
        length = left.pop(0) if len(left) > 1 else left[0]
        return chat_reply(VERDICT, usage={"completion_tokens": length})

    return judge


def test_more_is_asked_for_only_after_a_cut_and_takes_no_retry(serve, judged):
    server = serve(needing(60, 700, 60))

    replies = judged(server, 3)

    assert limits(server) == [512, 512, 8192, 512]
    assert (replies[1].text, replies[1].usage) == (VERDICT, Usage(200, 512 + 700))


def test_a_judge_that_always_needs_more_is_not_asked_twice_for_long(serve, judged):
    server = serve(needing(700))

    judged(server, 5)

    assert limits(server) == [512, 8192] * 3 + [8192] * 2


@pytest.mark.parametrize(
    "cut",
    [
        error(400, "Could not finish: max_tokens or model output limit was reached."),
        chat_reply(VERDICT[:9], "stop", {"completion_tokens": 512}),
        {"choices": [{"message": {"content": VERDICT[:9]}}]},
    ],
)
def test_a_cut_that_is_not_named_as_one(serve, judged, cut):
    (reply,) = judged(serve(needing(700, cut=cut)), retries=1)

    assert reply.text == VERDICT


def test_a_request_for_plain_text_gets_the_whole_limit(serve, complete):
    server = serve(needing(60))

    complete("openai", server, judging=True)

    assert limits(server) == [8192]


def test_a_short_useless_reply_gets_no_more(serve, judged):
    server = serve(lambda request: chat_reply("No sé."))

    judged(server, retries=1)

    assert limits(server) == [512, 512]


@pytest.mark.parametrize(("settings", "asked"), [({}, [512, 8192]), ({"max_tokens": 90}, [90])])
def test_the_limit_has_an_end_and_the_users_own_is_kept(serve, judged, settings, asked):
    server = serve(needing(10_000))

    (lost,) = judged(server, **settings)

    assert "raise max_tokens" in lost.cause
    assert limits(server) == asked


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_a_reply_of_only_reasoning_is_asked_again_without_a_format(serve, judged, field):
    draft = chat_reply(None, **{field: '{"reasoning": "Borrador", "score": 0}'})
    server = serve(lambda r: draft if "response_format" in r.json else chat_reply(VERDICT))

    replies = judged(server, 2, "compatible")

    assert [reply.text for reply in replies] == [VERDICT] * 2
    assert ["response_format" in r.json for r in server.requests] == [True, False, False]


def test_reasoning_alone_is_never_a_verdict(serve, judged):
    server = serve(lambda request: chat_reply("", reasoning_content=VERDICT))

    losses = judged(server, 2, "compatible")

    assert all("reasoning and no content" in lost.cause for lost in losses)
    assert ["response_format" in r.json for r in server.requests] == [True, False] * 2
