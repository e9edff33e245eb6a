"""Progress and notices, sent to whatever shows them: a terminal, Prefect's UI, or nothing."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]


class Watcher:
    """Shows nothing; subclasses do. Labels and notices never hold case text."""

    def progress(self, label: str, total: int | None) -> AbstractContextManager[Advance]:
        return nullcontext(lambda steps: None)

    def notice(self, text: str) -> None:
        pass


class _Once(Watcher):
    def __init__(self, shown_by: Watcher) -> None:
        self._shown_by = shown_by
        self._said: set[str] = set()

    def progress(self, label: str, total: int | None) -> AbstractContextManager[Advance]:
        return self._shown_by.progress(label, total)

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._shown_by.notice(text)


_SILENT = Watcher()
_watcher: ContextVar[Watcher] = ContextVar("watcher", default=_SILENT)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def without_repeats() -> AbstractContextManager[None]:
    """For a step that is done once for each of several runs."""
    return watched_by(_Once(_watcher.get()))


def current_watcher() -> Watcher:
    return _watcher.get()


def progress(label: str, total: int | None) -> AbstractContextManager[Advance]:
    """A progress bar. Call what it yields with the number of steps just done."""
    return _watcher.get().progress(label, total)


def notice(text: str) -> None:
    """Tell the user something that does not stop the work."""
    _watcher.get().notice(text)
