"""Calls to the Prefect server are made in the background, so that a flow outlives its server."""

import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context

from prefect import get_client, get_run_logger
from prefect.exceptions import PrefectHTTPStatusError

PATIENCE_SECONDS = 10.0
_SECONDS_TO_EXIT = 30.0
_sender = ThreadPoolExecutor(max_workers=1)
_lost = threading.Event()


def send(call: Callable[[], object]) -> Future[None]:
    """Queue a call. One that fails is logged, and fails nothing else."""

    def attempt() -> None:
        try:
            call()
        except Exception as error:
            get_run_logger().warning("An artifact was not shown: %s.", type(error).__name__)

    return _sender.submit(copy_context().run, attempt)


def flush() -> bool:
    """Wait for the queued calls. False if the server is lost."""
    last = send(lambda: None)
    while True:
        is_sent = bool(wait([last], 1).done)
        if not server_answers():
            return False
        if is_sent:
            return True


def server_answers() -> bool:
    """Asks in a thread, since Prefect's client may go on trying for minutes."""
    answered = threading.Event()
    deadline = time.monotonic() + PATIENCE_SECONDS

    def ask() -> None:
        while time.monotonic() < deadline:
            if _is_up():
                answered.set()
                return
            time.sleep(0.5)

    threading.Thread(target=copy_context().run, args=(ask,), daemon=True).start()
    if answered.wait(PATIENCE_SECONDS):
        _lost.clear()
    else:
        _lost.set()
    return not _lost.is_set()


def _is_up() -> bool:
    # With settings of its own, it is not the flow's client, which may be stuck.
    with get_client({"timeout": PATIENCE_SECONDS}, sync_client=True) as client:
        error = client.api_healthcheck()
    refused = isinstance(error, PrefectHTTPStatusError) and error.response.status_code < 500
    return error is None or refused


def exit_in_time(code: int) -> None:
    """Limit Prefect's wait at exit, which lasts until its logs and events are sent."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    if _lost.is_set():
        os._exit(code)
    timer = threading.Timer(_SECONDS_TO_EXIT, os._exit, [code])
    timer.daemon = True
    timer.start()
