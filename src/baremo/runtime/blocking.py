"""Runs coroutines from blocking code, even where an event loop is already running."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any, Self, TypeVar

T = TypeVar("T")


def run_sync(work: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but it also works in a notebook or an async server."""
    with _PrivateLoop() as loop:
        return loop.run(work)


def iterate_sync(items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    """An async generator as a plain one. It only advances while the caller waits for an item."""
    with _PrivateLoop() as loop:
        try:
            with suppress(StopAsyncIteration):
                while True:
                    yield loop.run(anext(items))
        finally:
            loop.run(items.aclose())


class _PrivateLoop:
    """An event loop that runs in the caller's thread, or in another if that one has a loop."""

    def __init__(self) -> None:
        # Given a factory, the runner leaves the thread's current loop as it is.
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._call(self._runner.close)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        # The task returns nothing, since Python 3.11 takes the repr of its result, however large.
        results: list[T] = []

        async def keep_result() -> None:
            results.append(await work)

        context = copy_context()
        self._call(lambda: self._runner.run(keep_result(), context=context))
        return results[0]

    def _call(self, function: Callable[[], None]) -> None:
        if not _loop_is_running():
            return function()
        loop = self._runner.get_loop()
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(function).result()
            except KeyboardInterrupt:
                loop.call_soon_threadsafe(_cancel_all_tasks)
                raise


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _cancel_all_tasks() -> None:
    for task in asyncio.all_tasks():
        task.cancel()
