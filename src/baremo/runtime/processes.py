"""Child processes whose output stays in memory, and which never outlive baremo."""

import asyncio
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from baremo.config.environment import remember_secret, resolve
from baremo.domain.errors import ConfigError
from baremo.formats.text import decode_reply
from baremo.runtime import reaper as reaper
from baremo.runtime.excerpt import excerpt

LARGEST_OUTPUT = 16 * 2**20
_KEPT_OF_STDERR = 16_384
# Windows ignores start_new_session. Without this, Ctrl-C would end the children before baremo.
_OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
_SECRET_VARIABLE = re.compile(r".*(KEY|TOKEN|SECRET|PASSWORD)")


class ProcessFault(Exception):
    """`said` is the end of the process's standard error, which only masked text may quote."""

    def __init__(self, cause: str, said: str = "", *, timed_out: bool = False) -> None:
        super().__init__(cause)
        self.cause = cause
        self.said = said
        self.timed_out = timed_out


@dataclass(frozen=True, slots=True)
class Output:
    content: bytes
    seconds: float


class Child(asyncio.SubprocessProtocol):
    """A running process, with its output and the end of its standard error."""

    def __init__(self) -> None:
        self._output = bytearray()
        self._errors = bytearray()
        self._changed = asyncio.Event()
        self._exited = asyncio.Event()
        self._drained = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport
        self.pid = transport.get_pid()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._errors += data
            del self._errors[:-_KEPT_OF_STDERR]
        elif len(self._output) <= LARGEST_OUTPUT:
            self._output += data
            self._changed.set()

    def process_exited(self) -> None:
        reaper.end_group(self.pid)  # what it left in the background would hold the pipes open
        self._exited.set()
        self._changed.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set()

    @property
    def running(self) -> bool:
        return not self._exited.is_set()

    def write(self, data: bytes, *, last: bool = False) -> None:
        pipe = self._transport.get_pipe_transport(0)
        assert isinstance(pipe, asyncio.WriteTransport)
        if not pipe.is_closing():
            pipe.write(data)
            if last:
                pipe.write_eof()

    async def read_line(self) -> bytes:
        while not self._output.endswith(b"\n"):
            if not self.running:
                await self._drain()
                if not self._output.endswith(b"\n"):
                    raise self._exit_fault()
            else:
                await self._wait_for_change()
        line, self._output = bytes(self._output), bytearray()
        return line

    async def read_all(self) -> bytes:
        while self.running:
            await self._wait_for_change()
        await self._drain()
        self._check_size()
        if self._transport.get_returncode() != 0:
            raise self._exit_fault()
        return bytes(self._output)

    async def end(self, grace: float = 0.0) -> None:
        """With `grace`, the process may first end by itself on seeing its input close."""
        try:
            if grace and self.running:
                self.write(b"", last=True)
                await _wait_at_most(grace, self._exited)
        finally:
            if self.running:
                reaper.end_tree(self.pid)
                await _wait_at_most(5.0, self._exited)
            self._transport.close()

    async def _wait_for_change(self) -> None:
        self._check_size()
        await self._changed.wait()
        self._changed.clear()

    async def _drain(self) -> None:
        await _wait_at_most(1.0, self._drained)

    def _check_size(self) -> None:
        if len(self._output) > LARGEST_OUTPUT:
            raise ProcessFault(f"wrote more than {LARGEST_OUTPUT // 2**20} MB")

    def _exit_fault(self) -> ProcessFault:
        code = self._transport.get_returncode() or 0
        cause = f"exited with code {code}"
        if code < 0:
            with suppress(ValueError):
                cause = f"was ended by {signal.Signals(-code).name}"
        lines = decode_reply(bytes(self._errors)).strip().splitlines()
        whole = lines[1:] if len(self._errors) == _KEPT_OF_STDERR else lines
        return ProcessFault(cause, excerpt(whole[-1]) if whole else "")


class Processes:
    """Starts processes in the project's folder. The reaper ends them if baremo is killed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._environment = {"PYTHONIOENCODING": "utf-8", **os.environ}
        self._children: set[Child] = set()
        self._reaper: subprocess.Popen[bytes] | None = None
        for name, value in os.environ.items():
            # The child inherits these, and an error of its own may quote one.
            if len(value) >= 12 and _SECRET_VARIABLE.fullmatch(name):
                remember_secret(value, f"${{{name}}}")

    async def start(self, words: Sequence[str], variables: Mapping[str, str]) -> Child:
        child = Child()
        try:
            self._reaper = self._reaper or _start_reaper()
            await asyncio.get_running_loop().subprocess_exec(
                lambda: child,
                *words,
                cwd=self._folder,
                env={**self._environment, **variables},
                start_new_session=True,
                creationflags=_OWN_GROUP,
            )
        except OSError as error:
            raise ProcessFault(f"could not be started: {error.strerror}") from None
        self._children.add(child)
        self._tell_reaper(child.pid)
        return child

    async def end(self, child: Child, grace: float = 0.0) -> None:
        await child.end(grace)
        self._children.discard(child)
        self._tell_reaper(-child.pid)

    async def run(
        self, words: Sequence[str], given: bytes, timeout: float, variables: Mapping[str, str]
    ) -> Output:
        """Runs a program to its end, with `given` on its standard input."""
        started = time.perf_counter()
        child = await self.start(words, variables)
        try:
            child.write(given, last=True)
            async with asyncio.timeout(timeout):
                return Output(await child.read_all(), time.perf_counter() - started)
        except TimeoutError:
            raise timeout_fault(timeout) from None
        finally:
            await self.end(child)

    async def aclose(self, grace: float = 0.0) -> None:
        try:
            await asyncio.gather(*(self.end(child, grace) for child in list(self._children)))
        finally:
            if self._reaper:
                self._reaper.communicate()
                self._reaper = None

    def _tell_reaper(self, signed_pid: int) -> None:
        if self._reaper and self._reaper.stdin:
            with suppress(OSError):
                self._reaper.stdin.write(b"%+d\n" % signed_pid)


def timeout_fault(timeout: float) -> ProcessFault:
    return ProcessFault(f"did not finish within the timeout of {timeout:g} s", timed_out=True)


def program_words(command: Sequence[str], folder: Path, key: str) -> list[str]:
    """The command with its variables resolved and its program found."""
    name, *arguments = map(resolve, command)
    in_project = str(folder / Path(name).expanduser())
    on_path = shutil.which(name) if Path(name).name == name else None
    if program := on_path or shutil.which(in_project):
        return [str(Path(program).absolute()), *arguments]
    raise ConfigError(
        f"The program of {key}, '{command[0]}', is not found or is not executable.",
        "Name one on the PATH or in the project's folder. A script needs its interpreter first, "
        'as in ["python", "bot.py"].',
    )


def _start_reaper() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", reaper.__file__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_OWN_GROUP,
    )


async def _wait_at_most(seconds: float, event: asyncio.Event) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
