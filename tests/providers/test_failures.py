import asyncio
import json
import threading

import pytest

from baremo.domain.answers import Missing
from baremo.domain.errors import Stopped
from baremo.net.retry import RetryPolicy
from support.loopback import Reply
from support.providers import KEY, anthropic_reply, chat_reply, error

ASK = [{"role": "user", "content": "Hola"}]
FINE = chat_reply("Hola")
ECHO = f"about 12.345.678-5 with {KEY}"


def in_turn(*replies):
    """The last one repeats."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


@pytest.fixture
def waits(monkeypatch):
    asked = []

    async def note(self, attempt, hint=None, *, everyone=False):
        asked.append((hint, everyone))

    monkeypatch.setattr(RetryPolicy, "before_retry", note)
    return asked


TRANSIENT = [
    *(error(status, ECHO) for status in (408, 409, 500, 502, 503, 529)),
    error(429, ECHO, code="rate_limit_exceeded"),
    Reply("\n\n\n"),
    Reply("<html>Sign in to the network</html>"),
    Reply("<html>Bad gateway</html>", 502),
    Reply({"choices": []}),
    Reply({"choices": [{"message": {"content": 7}}]}),
    Reply({"error": {"code": 502, "message": ECHO}}),
    Reply(chat_reply("Ho", "insufficient_system_resource")),
    Reply(chat_reply("Ho", "aborted")),
    Reply({"choices": [{"message": {"content": "Ho"}, "error": {"code": 502}}]}),
]


@pytest.mark.parametrize("fault", TRANSIENT)
def test_a_transient_fault_is_retried_within_bounds(serve, complete, fault):
    recovered = complete("deepseek", serve(in_turn(fault, FINE)))
    down = serve(in_turn(fault))
    lost = complete("deepseek", down, retries=2)

    assert (recovered.text, recovered.retries) == ("Hola", 1)
    assert len(down.requests) == 3
    assert "3 tries" in lost.cause
    assert "12.345" not in lost.cause
    assert KEY not in lost.cause


@pytest.mark.parametrize(
    ("provider", "reply", "told"),
    [
        ("deepseek", error(400, "Content Exists Risk", code="invalid_request_error"), "policy"),
        ("azure", error(400, ECHO, code="content_filter"), "policy"),
        ("azure", chat_reply("", "content_filter"), "policy"),
        ("openai", chat_reply(None, refusal="No."), "declined"),
        ("openai", chat_reply("Ho", "length"), "cut the reply off"),
        ("openai", error(400, ECHO, code="context_length_exceeded"), "too long"),
        ("compatible", error(400, "The maximum context length is 4096"), "too long"),
        ("anthropic", error(400, "prompt is too long"), "too long"),
        ("anthropic", anthropic_reply(stop="max_tokens"), "cut the reply off"),
        ("anthropic", anthropic_reply(stop="pause_turn"), "paused"),
        ("anthropic", anthropic_reply(stop=None), "not known to be whole"),
        ("anthropic", anthropic_reply(stop="refusal"), "declined"),
        ("anthropic", anthropic_reply(stop="model_context_window_exceeded"), "too long"),
        ("anthropic", anthropic_reply(stop="schema_enforcement_failed"), "schema"),
        ("openai", error(500, ECHO, {"x-should-retry": "false"}), "not to retry"),
        *(("deepseek", error(status, ECHO), "rejected") for status in (400, 413, 422)),
    ],
)
def test_a_call_that_fails_is_missing_at_once(serve, complete, provider, reply, told):
    server = serve(in_turn(reply))

    assert told in complete(provider, server).cause
    assert len(server.requests) == 1


def gemini_error(status, **details):
    return Reply([{"error": {"code": status, "message": ECHO, "details": [details]}}], status)


@pytest.mark.parametrize(
    ("provider", "reply", "told"),
    [
        ("deepseek", error(401, ECHO), "DEEPSEEK_API_KEY"),
        ("deepseek", error(402, "Insufficient Balance"), "no credit"),
        ("openai", error(403, ECHO), "denied access"),
        ("ollama", error(404, ECHO), "no such model"),
        ("openai", error(429, ECHO, type="insufficient_quota"), "no credit"),
        ("openai", error(429, ECHO, code="credit_balance_exhausted"), "no credit"),
        ("openai", error(429, ECHO, code="project_spend_limit_exceeded"), "no credit"),
        ("openai", error(429, ECHO, code="organization_usage_limit_exceeded"), "no credit"),
        (
            "anthropic",
            error(429, ECHO, details={"error_code": "enforced_spend_limit_reached"}),
            "no credit",
        ),
        ("anthropic", error(400, "You have reached your specified API usage limits"), "no credit"),
        ("gemini", gemini_error(400, reason="API_KEY_INVALID"), "GEMINI_API_KEY"),
        ("gemini", gemini_error(429, quotaId="RequestsPerDay", retryDelay="2s"), "daily quota"),
        ("compatible", Reply({"error": {"code": 402, "message": ECHO}}), "no credit"),
    ],
)
def test_what_stops_the_run(serve, with_model, provider, reply, told):
    async def twice(model):
        for _ in range(2):
            with pytest.raises(Stopped, match=told) as raised:
                await model.complete(ASK)
        return str(raised.value)

    server = serve(in_turn(reply))
    message = with_model(provider, server, twice)

    assert len(server.requests) == 1
    assert KEY not in message
    assert "12.345" not in message


def test_rejections_stop_the_run_only_if_every_call_gets_one(serve, with_model):
    async def many(model):
        return [await model.complete(ASK) for _ in range(15)]

    with pytest.raises(Stopped, match="Every call"):
        with_model("deepseek", serve(in_turn(error(400, "No"))), many)
    some = with_model("deepseek", serve(in_turn(FINE, error(400, "No"))), many)
    filtered = with_model("deepseek", serve(in_turn(error(400, "Content Exists Risk"))), many)

    assert sum(isinstance(reply, Missing) for reply in some) == 14
    assert all(isinstance(reply, Missing) for reply in filtered)


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        (error(429, "Slow", {"Retry-After": "7"}), (7, True)),
        (error(429, "Slow", {"Retry-After": "7", "retry-after-ms": "250"}), (0.25, True)),
        (gemini_error(429, quotaId="RequestsPerMinute", retryDelay="3.5s"), (3.5, True)),
        (error(529, "Overloaded"), (None, True)),
        (error(500, "Oops"), (None, False)),
    ],
)
def test_the_servers_hint_sets_the_wait(serve, complete, waits, reply, wait):
    complete("gemini", serve(in_turn(reply, FINE)))

    assert waits == [wait]


def test_one_workers_429_holds_the_others_back(serve, with_model):
    server = serve(in_turn(error(429, "Slow", {"Retry-After": "100"}), FINE))

    async def two_workers(model):
        first = asyncio.create_task(model.complete(ASK))
        while not model._service.retry._paused_until:
            await asyncio.sleep(0.01)
        second = asyncio.create_task(model.complete(ASK))
        done, _ = await asyncio.wait([first, second], timeout=0.2)
        first.cancel()
        second.cancel()
        return done

    assert not with_model("openai", server, two_workers)
    assert len(server.requests) == 1


def test_a_timeout_is_retried_for_a_judge_and_not_for_a_target(serve, with_model, complete, waits):
    released = threading.Event()
    server = serve(lambda request: released.wait(30) and FINE)

    target = complete("compatible", server, timeout=0.05)
    retried_for_target = len(waits)
    judge = with_model(
        "compatible", server, lambda model: model.complete_and_read(ASK, str), timeout=0.05
    )
    released.set()

    assert (target.timed_out, judge.timed_out) == (True, True)
    assert (retried_for_target, len(waits)) == (0, 2)


def test_what_may_have_acted_is_not_sent_again(serve, complete):
    server = serve(in_turn(error(500, "thinking failed"), FINE))

    assert isinstance(complete("deepseek", server, resend=False), Missing)
    assert len(server.requests) == 1


def test_a_server_that_is_down_leaves_the_call_missing(serve, complete):
    server = serve(in_turn(FINE))
    server.stop()

    assert "3 tries" in complete("compatible", server, resend=False).cause


def test_a_server_that_never_was_there_is_not_waited_for_again_and_again(serve, with_model, waits):
    server = serve(in_turn(FINE))
    server.stop()

    async def many(model):
        return [await model.complete(ASK) for _ in range(10)]

    assert all(isinstance(reply, Missing) for reply in with_model("compatible", server, many))
    assert len(waits) == 3 * 2


@pytest.mark.parametrize(("ending", "taken"), [(None, True), ("", True), ("recitation", False)])
def test_a_judge_needs_no_ending_but_takes_no_unknown_one(serve, complete, ending, taken):
    reply = complete("compatible", serve(in_turn(chat_reply("{}", ending))), judging=True)

    assert isinstance(reply, Missing) is not taken


def test_an_empty_answer_is_an_answer(serve, complete):
    assert complete("compatible", serve(in_turn(chat_reply("")))).text == ""


def test_a_prompt_that_ollama_cut_is_not_answered(serve, complete):
    server = serve(in_turn(json.dumps(chat_reply("Bien", usage={"prompt_tokens": 4096}))))

    whole = complete("ollama", server, [{"role": "user", "content": "hola " * 3000}])
    cut = complete("ollama", server, [{"role": "user", "content": "hola " * 9000}])

    assert whole.text == "Bien"
    assert "only part of the prompt" in cut.cause
