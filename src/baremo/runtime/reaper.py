"""Ends a target's processes if baremo is killed. It runs as a script, in a process of its own.

baremo writes `+PID` and `-PID` lines to its standard input. However baremo ends, the system
closes that pipe.
"""

import os
import signal
import sys
from contextlib import suppress


def end_group(pid: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def end_tree(pid: int) -> None:
    """The process, its group, and the descendants that have left the group."""
    import psutil

    family = []
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        family = [process, *process.children(recursive=True)]
    end_group(pid)
    for member in family:
        with suppress(psutil.Error):
            member.kill()


def _watch() -> None:
    running = set()
    for line in sys.stdin.buffer:
        if (pid := int(line)) > 0:
            running.add(pid)
        else:
            running.discard(-pid)
    for pid in running:
        end_tree(pid)


if __name__ == "__main__":
    _watch()
