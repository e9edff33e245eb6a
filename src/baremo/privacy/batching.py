"""Gathers the calls of many coroutines into batches for one worker thread."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

In = TypeVar("In")
Out = TypeVar("Out")
# A larger batch is hardly faster, and all its callers wait for the last.
_BATCH_SIZE = 8


class Batcher(Generic[In, Out]):
    """Runs `work` in a thread. Items that arrive in the meantime form the next batch."""

    def __init__(self, work: Callable[[list[In]], list[Out]]) -> None:
        self._work = work
        self._waiting: list[tuple[In, asyncio.Future[Out]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, item: In) -> Out:
        result: asyncio.Future[Out] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, result))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await result

    async def _drain(self) -> None:
        while waiting := [(item, result) for item, result in self._waiting if not result.done()]:
            batch, self._waiting = waiting[:_BATCH_SIZE], waiting[_BATCH_SIZE:]
            try:
                values = await asyncio.to_thread(self._work, [item for item, _ in batch])
            except Exception as error:
                for _, result in batch:
                    if not result.done():
                        result.set_exception(error)
                continue
            for (_, result), value in zip(batch, values, strict=True):
                if not result.done():
                    result.set_result(value)
