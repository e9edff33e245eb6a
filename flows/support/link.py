"""A flow's calls to the Prefect server. The work never waits for them, so it can outlive it."""

import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import ContextVar, copy_context
from queue import SimpleQueue

from prefect import get_client, get_run_logger
from prefect.exceptions import PrefectHTTPStatusError

PATIENCE_SECONDS = 10.0
_SECONDS_TO_EXIT = 30.0
_lost = threading.Event()


class Link:
    """Makes the calls in order, from a thread that does not keep the process alive."""

    def __init__(self) -> None:
        self._logger = get_run_logger()
        self._calls: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._sender = threading.Thread(target=self._send_all, daemon=True)
        self._sender.start()

    @property
    def is_behind(self) -> bool:
        return not self._calls.empty()

    def send(self, call: Callable[[], object]) -> None:
        context = copy_context()
        self._calls.put(lambda: context.run(call))

    def close(self) -> None:
        self._calls.put(None)

    def delivered(self) -> bool:
        """Once closed, waits for the calls. False if the server is lost."""
        while True:
            self._sender.join(1)
            if not server_answers():
                return False
            if not self._sender.is_alive():
                return True

    def _send_all(self) -> None:
        while call := self._calls.get():
            try:
                call()
            except Exception as error:
                self._logger.warning("An artifact was not shown: %s.", type(error).__name__)


current_link: ContextVar[Link] = ContextVar("link")


def server_answers() -> bool:
    """Asks in a thread, since Prefect's client may go on trying for minutes."""
    answered: Future[None] = Future()
    deadline = time.monotonic() + PATIENCE_SECONDS

    def ask() -> None:
        while time.monotonic() < deadline:
            if _is_up():
                answered.set_result(None)
                return
            time.sleep(0.5)

    threading.Thread(target=copy_context().run, args=(ask,), daemon=True).start()
    if wait([answered], PATIENCE_SECONDS).done:
        _lost.clear()
    else:
        _lost.set()
    return not _lost.is_set()


def _is_up() -> bool:
    # Other settings than the flow's give a client of its own.
    with get_client({"timeout": PATIENCE_SECONDS}, sync_client=True) as client:
        error = client.api_healthcheck()
    refused = isinstance(error, PrefectHTTPStatusError) and error.response.status_code < 500
    return error is None or refused


def exit_in_time(code: int) -> None:
    """Bounds Prefect's wait at exit, which lasts until its logs and events are sent."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    if _lost.is_set():
        os._exit(code)
    timer = threading.Timer(_SECONDS_TO_EXIT, os._exit, [code])
    timer.daemon = True
    timer.start()
