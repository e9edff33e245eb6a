"""Prints JSON, lines and tables. Markup is off, so that case text is never read as styling."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec

import orjson

from baremo.cli.options import Options
from baremo.domain.text import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

P = ParamSpec("P")

VERDICT_COLOURS = {"go": "green", "no_go": "red", "inconclusive": "yellow"}
LONGEST_ID = 41
_WIDTH_WHEN_PIPED = 120


def show(
    options: Options,
    document: object,
    render: Callable[Concatenate[Console, P], None],
    *args: P.args,
    **kwargs: P.kwargs,
) -> None:
    """Under --json print `document`, which may hold dataclasses; otherwise call `render`."""
    if options.json:
        print_json(document)
    else:
        render(console(), *args, **kwargs)


def print_json(document: object) -> None:
    style = orjson.OPT_NON_STR_KEYS | orjson.OPT_UTC_Z | orjson.OPT_NAIVE_UTC | orjson.OPT_INDENT_2
    sys.stdout.flush()
    sys.stdout.buffer.write(orjson.dumps(document, default=str, option=style) + b"\n")
    sys.stdout.buffer.flush()


def console(*, stderr: bool = False) -> Console:
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _WIDTH_WHEN_PIPED
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)


def styled(text: str, style: str = "") -> Text:
    from rich.text import Text

    return Text(printable(text), style=style)


def say(console: Console, text: str, style: str = "") -> None:
    """The terminal wraps the line, so that a path or a command in it can be copied whole."""
    console.print(styled(text, style), soft_wrap=True)


def say_next(console: Console, step: str) -> None:
    console.print(styled("Next:", "bold"), styled(step), soft_wrap=True)


def as_typed(path: Path) -> str:
    """A path as a user would write it in a command, from the current folder."""
    here = Path.cwd().resolve()
    typed = str(path.relative_to(here) if path.is_relative_to(here) else path)
    return subprocess.list2cmdline([typed]) if os.name == "nt" else shlex.quote(typed)


def grid(rows: Iterable[tuple[str, str | Text]]) -> Table:
    """Texts, each beside its label."""
    from rich.table import Table

    built = Table.grid(padding=(0, 2))
    built.add_column(style="dim", no_wrap=True)
    built.add_column(overflow="fold")
    for label, text in rows:
        built.add_row(styled(label), styled(text) if isinstance(text, str) else text)
    return built


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """Cells are shown as plain text, None as a dash; a `styled` cell keeps its style."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    built = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        padding=(0, 1, 0, 0),
        pad_edge=False,
        header_style="dim",
    )
    for column in columns:
        built.add_column(styled(column), overflow="fold")
    for row in rows:
        built.add_row(
            *(c if isinstance(c, Text) else styled("-" if c is None else str(c)) for c in row)
        )
    # The first column holds ids, which must be copied whole.
    first = built.columns[0]
    first.no_wrap = all(len(str(cell)) <= LONGEST_ID for cell in first.cells)
    return built
