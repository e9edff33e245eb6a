import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
# A larger batch is hardly faster, and all its callers wait for the last.
_JOBS_AT_ONCE = 8


class Batcher(Generic[Job, Result]):
    """Does work in a thread. Jobs that arrive meanwhile make up the next batch."""

    def __init__(self, work: Callable[[list[Job]], list[Result]]) -> None:
        self._work = work
        self._waiting: list[tuple[Job, asyncio.Future[Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def do(self, job: Job) -> Result:
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((job, result))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await result

    async def _drain(self) -> None:
        while waiting := [(job, result) for job, result in self._waiting if not result.done()]:
            batch, self._waiting = waiting[:_JOBS_AT_ONCE], waiting[_JOBS_AT_ONCE:]
            try:
                values = await asyncio.to_thread(self._work, [job for job, _ in batch])
            except Exception as error:
                for _, result in batch:
                    if not result.done():
                        result.set_exception(error)
                continue
            for (_, result), value in zip(batch, values, strict=True):
                if not result.done():
                    result.set_result(value)
