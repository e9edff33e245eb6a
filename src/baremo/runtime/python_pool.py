"""Worker processes that call a user's function, one call at a time, so a crash loses only one."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baremo.domain.errors import BaremoError, ConfigError, Stopped
from baremo.formats.json_values import json_in
from baremo.runtime.excerpt import excerpt
from baremo.runtime.processes import Child, Processes, ProcessFault, program_words, timeout_fault

_WORKER = str(Path(__file__).with_name("python_worker.py"))
# A call that has waited this long for a worker starts another. A quick target needs only one.
_WAIT_SECONDS = 0.1
_IMPORT_SECONDS = 300.0
_SECONDS_TO_EXIT = 2.0


@dataclass(frozen=True)
class UserCode:
    """Functions of one file or module, the `place`. They are a "target" or "scorers".

    `title` is what an error calls them, and `table` is where baremo.toml sets their `python`.
    """

    role: str
    place: str
    functions: Sequence[str]
    title: str
    table: str
    python: str | None


class WorkerPool:
    """Starts with one worker, and adds more, up to `most`, while calls have to wait."""

    def __init__(self, code: UserCode, folder: Path, most: int) -> None:
        if code.place.endswith(".py") and not (folder / code.place).is_file():
            raise ConfigError(
                f"Cannot load {code.title}: there is no such file in {folder}.",
                "Write its path from the folder of baremo.toml.",
            )
        python = sys.executable
        if code.python:
            (python,) = program_words([code.python], folder, f"{code.table}.python")
        self._words = [python, _WORKER, code.role, code.place, *code.functions]
        self._code = code
        self._greeting: dict[str, Any] = {}
        self._processes = Processes(folder)
        self._most = most
        self._idle: asyncio.Queue[Child] = asyncio.Queue()
        self._starting: set[asyncio.Task[None]] = set()
        self._alive = 0
        self._waiting = 0
        self._first_ready: float | None = None
        self._load_failure: BaremoError | None = None

    async def call(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        """What the function returned or raised. Raises ProcessFault on a crash or a timeout."""
        line = json.dumps(request, default=str).encode() + b"\n"
        worker = await self._take()
        try:
            worker.write(line)
            reply = await _read_reply(worker, timeout)
        except BaseException:
            await self._discard(worker)
            raise
        self._idle.put_nowait(worker)
        return reply

    async def describe(self) -> dict[str, Any]:
        """What a worker says of the code once it has loaded it."""
        self._idle.put_nowait(await self._take())
        return self._greeting

    async def aclose(self) -> None:
        for task in self._starting:
            task.cancel()
        await asyncio.gather(*self._starting, return_exceptions=True)
        await self._processes.aclose(_SECONDS_TO_EXIT)

    async def _take(self) -> Child:
        self._waiting += 1
        try:
            waited = False
            while self._load_failure is None:
                if waited or not self._alive:
                    self._grow()
                waited = True
                with suppress(TimeoutError):
                    async with asyncio.timeout(_WAIT_SECONDS):
                        worker = await self._idle.get()
                    if worker.running:
                        return worker
                    await self._discard(worker)
            raise self._load_failure
        finally:
            self._waiting -= 1

    def _grow(self) -> None:
        starting = len(self._starting)
        first_is_warm = self._first_ready and time.monotonic() - self._first_ready > _WAIT_SECONDS
        at_once = min(self._waiting, 2 * (os.cpu_count() or 1))
        wanted = first_is_warm and starting < at_once and self._alive + starting < self._most
        if wanted or not self._alive + starting:
            task = asyncio.create_task(self._start())
            self._starting.add(task)
            task.add_done_callback(self._starting.discard)

    async def _start(self) -> None:
        try:
            worker = await self._loaded_worker()
        except ProcessFault as fault:
            if self._alive:  # it may hold a lock or a port that only one process can have
                self._most = self._alive
            elif len(self._starting) == 1:
                self._load_failure = self._load_error(fault)
            return
        if self._first_ready is None:
            self._first_ready = time.monotonic()
            self._most = min(self._most, _most_that_fit_in_memory(worker.pid))
        self._alive += 1
        self._idle.put_nowait(worker)

    async def _loaded_worker(self) -> Child:
        worker = await self._processes.start(self._words, {})
        try:
            greeting = await _read_reply(worker, _IMPORT_SECONDS)
            if "raised" in greeting:
                said = f": {excerpt(greeting['said'])}" if greeting["about_code"] else ""
                raise ProcessFault(f"raised {greeting['raised']}{said}")
        except BaseException:
            await self._processes.end(worker)
            raise
        self._greeting = greeting
        return worker

    async def _discard(self, worker: Child) -> None:
        await self._processes.end(worker)
        self._alive -= 1

    def _load_error(self, fault: ProcessFault) -> BaremoError:
        kind = ConfigError if self._first_ready is None else Stopped
        return kind(
            f"Cannot load {self._code.title}: the import {fault.cause}.",
            "Check that it imports from the project's folder. If its packages are in another "
            f"environment, set `python` in [{self._code.table}] to that interpreter.",
        )


def what_it_raised(outcome: dict[str, Any]) -> str:
    """A call's exception, for a cause. Its message may quote the case, so it must be masked."""
    return f"raised {outcome['raised']}: {excerpt(outcome['said'])}".removesuffix(": ")


async def _read_reply(worker: Child, timeout: float) -> dict[str, Any]:
    try:
        async with asyncio.timeout(timeout):
            reply = json_in(await worker.read_line())
    except TimeoutError:
        raise timeout_fault(timeout) from None
    if not isinstance(reply, dict):
        raise ProcessFault("returned something that cannot be read")
    return reply


def _most_that_fit_in_memory(pid: int) -> int:
    """The most workers to run: this one, and as many like it as fit in half the free memory."""
    import psutil

    with suppress(psutil.Error, ZeroDivisionError):
        size = psutil.Process(pid).memory_info().rss
        return 1 + int(psutil.virtual_memory().available / 2 / size)
    return 1
