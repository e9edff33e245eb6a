import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar, cast
from uuid import UUID

from prefect import Task, get_run_logger, task
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun

from baremo.domain.progress import Advance, Watcher

from .clean import FlowFault, clean
from .link import current_link

T = TypeVar("T")
RETRY_WAITS: list[float] = [2, 10, 30]
_SECONDS_BETWEEN_UPDATES = 2


class FlowWatcher(Watcher):
    """Shows each stage as a task and its progress as an artifact, and tells `also` too."""

    def __init__(self, also: Watcher) -> None:
        self._also = also
        self._logger = get_run_logger()

    def stage(self, name: str, work: Callable[[], T]) -> T:
        # The result goes round Prefect, which would otherwise look through it.
        results: list[T] = []

        @task(
            name=name,
            task_run_name=name,
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=len(RETRY_WAITS),
            retry_delay_seconds=RETRY_WAITS,
            retry_condition_fn=_is_passing,
        )
        def as_task() -> None:
            results.append(without_raw_errors(work))

        as_task()
        return results[-1]

    @contextmanager
    def progress(self, label: str, total: int | None) -> Iterator[Advance]:
        with self._also.progress(label, total) as advance, _ProgressBar(label, total) as bar:

            def advance_both(steps: int) -> None:
                advance(steps)
                bar.advance(steps)

            yield advance_both

    def notice(self, text: str) -> None:
        self._also.notice(text)
        self._logger.info("%s", clean(text))


def without_raw_errors(work: Callable[[], T]) -> T:
    try:
        return work()
    except FlowFault:
        raise
    except Exception as error:
        fault = FlowFault(error)
    # Raised out here, so that the error is not even its hidden context.
    raise fault


def _is_passing(task: Task[..., Any], task_run: TaskRun, state: State[Any]) -> bool:
    fault = state.result(raise_on_failure=False)
    return isinstance(fault, FlowFault) and fault.is_passing


class _ProgressBar:
    def __init__(self, label: str, total: int | None) -> None:
        self._label = label
        self._total = total
        self._done = 0
        self._shown_at = 0.0
        self._artifact: UUID | None = None
        self._link = current_link.get()
        self._context = copy_context()

    def __enter__(self) -> "_ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        self._show_soon()

    def advance(self, steps: int) -> None:
        self._done += steps
        is_due = time.monotonic() - self._shown_at >= _SECONDS_BETWEEN_UPDATES
        if is_due and not self._link.is_behind:
            self._show_soon()

    def _show_soon(self) -> None:
        self._shown_at = time.monotonic()
        if self._total:
            percent = 100 * self._done / self._total
            self._link.send(partial(self._context.run, self._show, percent))

    def _show(self, percent: float) -> None:
        if self._artifact is None:
            created = create_progress_artifact(min(percent, 100), description=self._label)
            self._artifact = cast(UUID, created)
        else:
            update_progress_artifact(self._artifact, min(percent, 100), description=self._label)
