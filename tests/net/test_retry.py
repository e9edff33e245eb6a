import asyncio
import time
from email.utils import formatdate

import pytest

from baremo.net import retry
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
