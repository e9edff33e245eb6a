"""Questions to the person at the terminal. The end of the input, or Ctrl-C, gives None."""

import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from baremo.cli.output import styled

if TYPE_CHECKING:
    from rich.console import Console


def ask_line(console: "Console", prompt: str) -> str | None:
    if sys.platform != "win32":
        # Polars' handler restarts a read, so Ctrl-C would wait for Enter.
        signal.siginterrupt(signal.SIGINT, True)
    try:
        console.print(styled(prompt, "bold"), end="", soft_wrap=True)
        line = sys.stdin.readline()
    except KeyboardInterrupt:
        line = ""
    if not (line and sys.stdin.isatty()):
        console.print()
    return line.encode("utf-8", "replace").decode().strip() if line else None


def ask_choice(console: "Console", prompt: str, choices: Sequence[str]) -> str | None:
    """Asks until what is typed is one of the choices, or the start of one."""
    while (typed := ask_line(console, prompt)) is not None:
        if choice := next((c for c in choices if typed and c.startswith(typed.lower())), None):
            return choice
    return None
