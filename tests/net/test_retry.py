import asyncio
import time
from email.utils import formatdate

import pytest

from baremo.net import retry
from baremo.net.errors import Fault
from baremo.net.response import retry_after
from baremo.net.service import RateLimit


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "9", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "-3"}, 0),
        ({"retry-after": formatdate(0, usegmt=True)}, 0),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(headers) == seconds


def test_a_date_is_the_time_until_it():
    assert 500 < retry_after({"retry-after": formatdate(time.time() + 600)}) <= 600


def test_backoff_grows_to_a_ceiling():
    assert retry.backoff(0) < retry.backoff(3) < retry.backoff(5000) <= retry.LONGEST_BACKOFF


def test_a_hint_holds_the_other_workers_back():
    async def other_worker_waits():
        policy = retry.RetryPolicy(1)
        retrying = asyncio.create_task(policy.before_retry(0, retry_after=100))
        other = asyncio.create_task(policy.wait_while_paused())
        done, _ = await asyncio.wait([retrying, other], timeout=0.05)
        return not done

    assert asyncio.run(other_worker_waits())


def test_a_rate_limit_lets_no_burst_through():
    async def passed():
        pace = RateLimit(per_minute=1)
        turns = [asyncio.create_task(pace.turn()) for _ in range(5)]
        await turns[0]
        done, _ = await asyncio.wait(turns, timeout=0.05)
        return len(done)

    assert asyncio.run(passed()) == 1


def outcome_of(faults, retries, **options):
    """What a call gives that meets these faults in turn, and the tries that it made."""
    tries = []

    async def attempt(retries):
        tries.append(retries)
        if retries < len(faults):
            raise faults[retries]
        return "ok"

    try:
        return asyncio.run(retry.RetryPolicy(retries).call(attempt, **options)), tries
    except Exception as error:
        return error, tries


def test_transient_faults_are_retried_and_the_last_says_how_often():
    faults = [Fault("busy", transient=True) for _ in range(3)]
    assert outcome_of(faults, 3) == ("ok", [0, 1, 2, 3])
    assert outcome_of(faults, 2) == (faults[2], [0, 1, 2])
    assert faults[2].retries == 2


@pytest.mark.parametrize("error", [Fault("refused", transient=False), KeyError("a bug")])
def test_any_other_error_ends_the_tries(error):
    assert outcome_of([error], 5) == (error, [0])
    assert outcome_of([Fault("busy", transient=True), error], 5) == (error, [0, 1])


def test_a_breaker_counts_different_keys_that_fail_in_a_row_for_one_cause():
    breaker = retry.Breaker(most_failures=4)
    for key in "aaab":
        breaker.failed(key, "down")
    assert not breaker.is_open
    breaker.failed("c", "down")
    assert breaker.is_open and not breaker.should_stop
    breaker.failed("d", "down")
    assert breaker.should_stop
    breaker.failed("e", "another cause")
    assert breaker.failures == 1
    breaker.succeeded()
    assert breaker.failures == 0
