import asyncio
from contextvars import ContextVar

import pytest

from baremo.runtime.blocking import iterate_sync, run_sync

WHO: ContextVar[str] = ContextVar("who")


@pytest.fixture(params=["no loop", "a running loop"])
def call(request):
    """Calls a blocking function as a script does, or as a notebook does."""

    async def in_a_loop(function):
        return function()

    if request.param == "no loop":
        return lambda function: function()
    return lambda function: asyncio.run(in_a_loop(function))


def test_a_coroutine_sees_the_callers_context(call):
    async def who():
        await asyncio.sleep(0)
        return WHO.get()

    def ask():
        WHO.set("ana")
        return run_sync(who())

    assert call(ask) == "ana"


def test_an_error_reaches_the_caller(call):
    async def fail():
        raise KeyError("x")

    with pytest.raises(KeyError):
        call(lambda: run_sync(fail()))


def test_a_generator_is_read_whole_or_cleaned_up_when_left(call):
    closed = []

    async def numbers():
        try:
            for number in range(3):
                await asyncio.sleep(0)
                yield number
        finally:
            await asyncio.sleep(0)
            closed.append(True)

    def first_only():
        items = iterate_sync(numbers())
        first = next(items)
        items.close()
        return first

    assert call(lambda: list(iterate_sync(numbers()))) == [0, 1, 2]
    assert (call(first_only), closed) == (0, [True, True])
