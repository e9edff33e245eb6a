"""Logs, artifacts and progress bars. They hold ids and figures: `forget` cannot reach Prefect."""

import logging
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any

from prefect import get_run_logger
from prefect.artifacts import (
    create_markdown_artifact,
    create_progress_artifact,
    update_progress_artifact,
)

from baremo.app.workspace import Workspace
from baremo.domain.progress import Advance, Watcher
from baremo.domain.text import folded

from .connection import send
from .errors import mask

_SECONDS_BETWEEN_UPDATES = 2


def log(text: str, level: int = logging.INFO) -> None:
    get_run_logger().log(level, "%s", mask(text))


def publish(workspace: Workspace, kind: str, description: str, markdown: str) -> None:
    """Show an artifact. Pass its values through `table` or `escape`, which mask them."""
    key = artifact_key(workspace, kind)
    send(lambda: create_markdown_artifact(markdown, key=key, description=description))


def artifact_key(workspace: Workspace, kind: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", f"{folded(workspace.project.name)}-{kind}").strip("-")


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table, or nothing if there is no row."""
    head, *lines = (f"| {' | '.join(map(escape, row))} |" for row in (columns, *rows))
    return "\n".join([head, "|---" * len(columns) + "|", *lines]) if lines else ""


def escape(value: object) -> str:
    if value is None or value is False:
        return ""
    text = f"{value:.2f}" if isinstance(value, float) else " ".join(mask(str(value)).split())
    return re.sub(r"([\\`*\[\]<>|&~]|(?<![^\W_])_)", r"\\\1", text)


class UiWatcher(Watcher):
    """Shows progress and notices in the UI, and passes them on to `outer`."""

    def __init__(self, outer: Watcher) -> None:
        self._outer = outer

    @contextmanager
    def progress(self, label: str, total: int | None) -> Iterator[Advance]:
        with self._outer.progress(label, total) as outer, _progress_bar(label, total) as bar:

            def advance(steps: int) -> None:
                outer(steps)
                bar(steps)

            yield advance

    def notice(self, text: str) -> None:
        self._outer.notice(text)
        log(text)


@contextmanager
def _progress_bar(label: str, total: int | None) -> Iterator[Advance]:
    if not total:
        yield lambda steps: None
        return
    done, next_update = 0, 0.0
    artifact: Any = None
    context = copy_context()  # the work may advance from a thread that Prefect does not know

    def update() -> None:
        nonlocal artifact
        percent = min(100 * done / total, 100)
        if artifact is None:
            artifact = create_progress_artifact(percent, description=label)
        else:
            update_progress_artifact(artifact, percent, description=label)

    sent = send(update)

    def advance(steps: int) -> None:
        nonlocal done, next_update, sent
        done += steps
        if time.monotonic() >= next_update and sent.done():
            next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES
            sent = context.copy().run(send, update)

    try:
        yield advance
    finally:
        send(update)
