"""`--help` in two plain columns, at any width."""

import textwrap
from typing import TYPE_CHECKING

from cyclopts.help import PlainFormatter

if TYPE_CHECKING:
    from cyclopts.help import HelpEntry, HelpPanel
    from rich.console import Console, ConsoleOptions

_INDENT = {"command": 14, "parameter": 25}
_NARROWEST = 50


class TwoColumns(PlainFormatter):
    def __call__(self, console: "Console", options: "ConsoleOptions", panel: "HelpPanel") -> None:
        if not panel.entries:
            return
        indent, width = _INDENT[panel.format], max(console.width, _NARROWEST)
        lines = [f"{panel.title}:"]
        for entry in panel.entries:
            name = f"  {', '.join(entry.display_labels_with_metavar)}  ".ljust(indent)
            lines += textwrap.wrap(
                _description(console, entry),
                width,
                initial_indent=name,
                subsequent_indent=" " * indent,
                break_on_hyphens=False,
            )
        console.out("\n".join(lines), end="\n\n", highlight=False)


def _description(console: "Console", entry: "HelpEntry") -> str:
    parts = ["".join(segment.text for segment in console.render(entry.description or ""))]
    if entry.choices:
        parts.append(f"One of {', '.join(entry.choices)}.")
    if entry.default is not None:
        parts.append(f"By default, {entry.default}.")
    if entry.required and not entry.positional_label:
        parts.append("Required.")
    return " ".join(" ".join(parts).split())
