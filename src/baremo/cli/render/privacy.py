"""What `anonymize` and `forget` print."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from baremo.cli.output import say, say_next, styled, table
from baremo.domain.text import counted, printable

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.erasure import Erased
    from baremo.stages.anonymize.lines import MaskedLine
    from baremo.stages.anonymize.name_report import NameReport


def print_masked_lines(
    lines: Iterable[MaskedLine], *, spans: bool, jsonl: bool, as_json: bool
) -> int:
    """Print each line as it comes, and return how many had a fault."""
    faults = count = 0
    for count, line in enumerate(lines, 1):
        if line.fault:
            faults += 1
            print(f"Line {line.number} {line.fault}, and was left out.", file=sys.stderr)
        shown = _shown(line, spans)
        if as_json:
            element = shown if (spans or jsonl) and shown.strip() else _json(shown)
            _write(("[\n" if count == 1 else ",\n") + element)
        else:
            _write(shown + "\n")
    if as_json:
        _write("\n]\n" if count else "[]\n")
    sys.stdout.buffer.flush()
    return faults


def _shown(line: MaskedLine, spans: bool) -> str:
    document: dict[str, object] = (
        {"spans": [span._asdict() for span in line.spans]} if spans else {}
    )
    if line.fault:
        document["error"] = f"Line {line.number} {line.fault}."
    return _json(document) if document else line.text


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _write(text: str) -> None:
    shown = printable(text) if sys.stdout.isatty() else text
    sys.stdout.buffer.write(shown.encode("utf-8", "backslashreplace"))


def print_names(console: Console, report: NameReport, allow: Sequence[str]) -> None:
    drawn = f", drawn from {report.distinct:,}" if report.searched < report.distinct else ""
    console.print(
        f"Read {counted(report.questions, 'question')}. A name was masked in {report.changed:,} of "
        f"{counted(report.searched, 'distinct one')}{drawn}."
    )
    if not report.names:
        return
    rows = [
        (name.value, f"{name.times:,}", "yes" if name.is_person else None, name.example)
        for name in report.names
    ]
    console.print("", table(("masked as a name", "times", "seems a person", "as in"), rows), "")
    if all(name.is_person for name in report.names):
        console.print("Each seems a person. List any that is not in `allow` under [privacy].")
        return
    say(console, "To keep those that seem no person, put this under [privacy] in baremo.toml.")
    say(console, "First take out any person's name: what is allowed is never masked.\n", "yellow")
    say(console, f"allow = {json.dumps(allow, ensure_ascii=False)}\n")
    say_next(console, "`baremo ingest --reread LOG` mends the questions that are already stored.")


def print_erased(console: Console, erased: Erased) -> None:
    if not erased.anything:
        console.print("Nothing that is stored matches.")
    else:
        console.print(styled("Would erase:" if erased.dry_run else "Erased:", "bold"))
        gone = f"{counted(erased.questions, 'distinct one')} gone wholly"
        console.print(f"  {counted(erased.asked, 'logged question')} ({gone})")
        for noun in ("case", "answer", "score", "label"):
            console.print(f"  {counted(getattr(erased, noun + 's'), noun)}")
        if erased.unfinished_answers:
            console.print(f"  {counted(erased.unfinished_answers, 'answer')} saved for --resume")
    for title, lines in (
        ("Would change or delete:" if erased.dry_run else "Changed or deleted:", erased.files),
        ("Out of reach, so see to these yourself:", erased.out_of_reach),
    ):
        if lines:
            console.print(styled(title, "bold"))
            for line in lines:
                console.print(styled(f"  {line}"))
