"""Progress and notices, sent to whatever shows them: a terminal, Prefect's UI, or nothing."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]


class Watcher:
    """Shows nothing; subclasses do. Labels and notices never hold case text."""

    @contextmanager
    def progress(self, label: str, total: int | None) -> Iterator[Advance]:
        yield lambda steps: None

    def notice(self, text: str) -> None:
        pass


_SILENT = Watcher()
_watcher: ContextVar[Watcher] = ContextVar("watcher", default=_SILENT)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def current_watcher() -> Watcher:
    return _watcher.get()


def progress(label: str, total: int | None) -> AbstractContextManager[Advance]:
    """A progress bar. Call what it yields with the number of steps just done."""
    return _watcher.get().progress(label, total)


def notice(text: str) -> None:
    """Tell the user something that does not stop the work."""
    _watcher.get().notice(text)
