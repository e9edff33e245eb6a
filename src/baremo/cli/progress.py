"""Progress on standard error: bars on a terminal, an occasional line anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from baremo.cli.output import console
from baremo.domain.progress import Advance, Watcher
from baremo.domain.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LINES = 5


class TerminalWatcher(Watcher):
    def __init__(self) -> None:
        self._bars: Progress | None = None
        self._noticed: set[str] = set()

    @contextmanager
    def progress(self, label: str, total: int | None) -> Iterator[Advance]:
        if not sys.stderr.isatty():
            yield _lines(label, total)
            return
        with self._shown_bars() as bars:
            bar = bars.add_task(label, total=total)
            try:
                yield lambda steps: bars.advance(bar, steps)
            finally:
                bars.remove_task(bar)

    def notice(self, text: str) -> None:
        """Print each notice once, though a command may read the set many times."""
        if text not in self._noticed:
            self._noticed.add(text)
            print(printable(text), file=sys.stderr, flush=True)

    @contextmanager
    def _shown_bars(self) -> Iterator["Progress"]:
        if self._bars is not None:
            yield self._bars
            return
        from rich import progress

        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
        )
        self._bars = progress.Progress(
            *columns, console=console(stderr=True), transient=True, refresh_per_second=4
        )
        try:
            with self._bars:
                yield self._bars
        finally:
            self._bars = None


def _lines(label: str, total: int | None) -> Advance:
    done, last_line = 0, time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, last_line
        done += steps
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            print(f"{label}: {done:,}" + (f" of {total:,}" if total else ""), file=sys.stderr)

    return advance
