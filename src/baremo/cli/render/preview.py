"""What `ingest --preview` prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from baremo.cli.output import grid, say, say_next, table
from baremo.cli.render.logs import print_left_out, warnings_of
from baremo.domain.text import counted, one_line

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.logs import Preview
    from baremo.stages.ingest.preview import Exchange, LogPreview

_WIDTH = 300


def print_preview(console: Console, preview: Preview) -> None:
    for each in preview.logs:
        _print_log(console, each)
        console.print()
    if preview.more_logs:
        console.print(f"{counted(preview.more_logs, 'more file is', 'more files are')} not shown.")
    console.print("Nothing was stored.")
    if preview.logs and not any(each.refusal for each in preview.logs):
        say_next(console, "`baremo ingest`, without --preview, stores what is new.")


def _print_log(console: Console, preview: LogPreview) -> None:
    log = preview.log
    if preview.refusal:
        say(console, f"An ingest would refuse this log. {preview.refusal}", "red")
        if not preview.exchanges:
            return
        console.print("\nWith the mapping at the end, which is a guess, it would be read so:")
    records = f"{'its' if preview.whole else 'its first'} {counted(log.records, 'readable record')}"
    formats = f" ({', '.join(log.formats)})" if log.formats else ""
    say(console, f"{log.name}{formats}: {counted(preview.questions, 'question')} in {records}.")
    _print_columns(console, preview)
    if preview.speakers:
        rows = [(one_line(one.value, 40), one.role, one.messages) for one in preview.speakers]
        console.print("", table(("speaker", "read as", "messages"), rows))
    for exchange in preview.exchanges:
        console.print("", grid(_rows(exchange)))
    console.print()
    for warning in warnings_of(log):
        say(console, warning, "yellow")
    print_left_out(console, preview.left_out)
    if preview.mapping:
        console.print("Paste this in baremo.toml, in place of any such table, and adjust it:\n")
        say(console, preview.mapping.rstrip())
    elif preview.exchanges:
        console.print("It needs no mapping.")


def _print_columns(console: Console, preview: LogPreview) -> None:
    from baremo.stages.ingest.preview import RECORDS_SURVEYED

    if preview.date_order:
        console.print(f"Dates are read {preview.date_order}.")
    if top := preview.rating_scale:
        console.print(f"Ratings are read as {'thumbs' if top == 1 else f'out of {top}'}.")
    if not preview.whole and (preview.date_order or top):
        say(console, f"That is by {RECORDS_SURVEYED:,} records at most; an ingest looks at all.")


def _rows(exchange: Exchange) -> list[tuple[str, str]]:
    rows = {
        "speaker": exchange.speaker,
        "question": exchange.question,
        "answer": exchange.answer,
        "time": exchange.time and f"{exchange.time:%Y-%m-%d %H:%M:%S} UTC",
        "feedback": ": ".join(filter(None, (exchange.feedback, exchange.comment))),
    }
    if exchange.earlier_turns:
        rows["history"] = counted(exchange.earlier_turns, "earlier turn")
    return [(label, one_line(text or "-", _WIDTH)) for label, text in rows.items()]
