"""What `cases draft` prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from baremo.cli.output import say, say_next
from baremo.cli.render.cases import REVIEW_NEXT, print_candidates
from baremo.domain.text import counted

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.drafts import Drafted


def print_drafted(console: Console, result: Drafted) -> None:
    listed = [*result.drafted, *result.added]
    print_candidates(console, listed)
    drafts = [one.draft for one in result.drafted if one.draft]
    if drafts:
        unanswerable = sum(draft.unanswerable for draft in drafts)
        of_them = f", {unanswerable:,} as unanswerable" if unanswerable else ""
        console.print(f"Drafted {counted(len(drafts), 'reference')}{of_them}.")
    else:
        console.print("No candidate needed a new draft.")
    console.print(f"Proposed {counted(len(result.added), 'new candidate')} from the documents.")
    for note in result.notes:
        say(console, note)
    if listed:
        say_next(console, REVIEW_NEXT)
