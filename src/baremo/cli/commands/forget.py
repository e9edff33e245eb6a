import re
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from baremo.app.forget import Erased, forget, log_keys_of, retain, user_key
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Flag, Options, Several
from baremo.cli.output import show, styled
from baremo.config.project import load_project
from baremo.domain.errors import ConfigError
from baremo.domain.text import counted

if TYPE_CHECKING:
    from rich.console import Console


def command(
    *,
    log: Annotated[Several, Parameter(metavar="FILE")] = (),
    case: Annotated[Several, Parameter(metavar="ID")] = (),
    user: Annotated[Several, Parameter(metavar="ID")] = (),
    older_than: Annotated[str | None, Parameter(metavar="DAYS")] = None,
    retention: Flag = False,
    dry_run: Flag = False,
    options: Options = DEFAULTS,
) -> None:
    """
    Parameters
    ----------
    log
        A log, as `baremo ingest` was given it. The file itself is left alone. May be repeated.
    case
        A case's id. May be repeated.
    user
        A user's id, as the logs write it. May be repeated.
    older_than
        An age in days, such as 90 or 90d. It takes cases of the set and labels too.
    retention
        Apply `retention_days` now, which spares the set and the labels.
    dry_run
        Only say what would be erased.
    """
    project = load_project(options.project)
    if retention:
        if log or case or user or older_than or not project.config.privacy.retention_days:
            raise ConfigError(
                "--retention needs `retention_days` under [privacy], and nothing else to erase.",
                "To erase by age once, use --older-than DAYS.",
            )
        erased = launch(retain, project, dry_run=dry_run)
    else:
        erased = launch(
            forget,
            project,
            log_keys=log_keys_of(project, log),
            cases=case,
            user_keys=[user_key(project, user_id) for user_id in user],
            older_than_days=None if older_than is None else _days(older_than),
            dry_run=dry_run,
        )
    show(options, erased, lambda console: _print(console, erased))


def _days(written: str) -> float:
    if age := re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:d|days?)?", written.strip().lower()):
        return float(age[1])
    raise ConfigError("--older-than takes a number of days.", "Write 90, or 90d.")


def _print(console: "Console", erased: Erased) -> None:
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
