from contextlib import nullcontext
from typing import TYPE_CHECKING

from baremo.cli.launch import launch, prefect_session
from baremo.cli.options import DEFAULTS, Flag, Options, Text
from baremo.cli.output import say_next, show, styled, table
from baremo.cli.reread_summary import print_reread
from baremo.config.project import load_project
from baremo.domain.errors import InputError
from baremo.domain.text import counted

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.stages.ingest.report import IngestResult, LogReport


def command(*paths: Text, reread: Flag = False, options: Options = DEFAULTS) -> int:
    """
    Parameters
    ----------
    paths
        Files, folders, globs, URLs, or - for standard input. By default, [ingest] logs.
    reread
        Mask anew the questions already stored from these logs, after an upgrade or a change to
        `allow`. It adds and counts nothing.
    """
    if reread:
        return _reread(paths, options)
    from baremo.app.logs.ingest import ingest

    project = load_project(options.project)
    # Only the flow spreads the files over a cluster.
    with prefect_session(project) if project.config.ingest.dask_scheduler else nullcontext():
        result = launch(ingest, project, paths=list(paths))
    show(options, result, lambda console: _print(console, result))
    return InputError.exit_code if result.unreadable else 0


def _reread(paths: tuple[str, ...], options: Options) -> int:
    from baremo.app.logs.reread import reread

    result = launch(reread, load_project(options.project), paths=paths)
    show(options, result, lambda console: print_reread(console, result))
    return 0


def _print(console: "Console", result: "IngestResult") -> None:
    rows = [
        (log.name, ", ".join(log.formats) or None, f"{log.records:,}", f"{log.already_read:,}")
        for log in result.logs
    ]
    if rows:
        console.print(table(("log", "format", "new records", "read before"), rows))
        console.print()
    for log in result.logs:
        for warning in _warnings(log):
            console.print(styled(warning, "yellow"))
    if passed_over := sum(log.error is not None for log in result.logs):
        console.print(styled(f"{counted(passed_over, 'file')} could not be read.", "red"))
    if result.erased:
        console.print(f"Left out {counted(result.erased, 'question')}: `baremo forget` names them.")
    if not result.questions:
        console.print("No new questions.")
        if any(log.records and not log.already_read for log in result.logs):
            console.print("If you expected some, check that the logs record the messages' content.")
        return
    console.print(
        f"Read {counted(result.questions, 'new question')} and kept "
        f"{counted(result.kept, 'distinct one')}, anonymized."
    )
    if result.expectations:
        console.print(f"Great Expectations: all {len(result.expectations)} expectations held.")
    say_next(console, "`baremo sample` picks candidate cases from them.")


def _warnings(log: "LogReport") -> list[str]:
    from baremo.stages.ingest.report import line_numbers

    if log.error:
        return [log.error]
    warnings = []
    if log.malformed:
        where = line_numbers(log.malformed, log.malformed_lines)
        warnings.append(f"skipped {log.malformed:,} malformed or too long ({where}).")
    if log.unknown:
        where = line_numbers(log.unknown, log.unknown_lines)
        warnings.append(
            f"skipped {log.unknown:,} with no question or of an unknown shape ({where})."
        )
    if log.unfinished:
        warnings.append("its last record is half written, and waits for the next ingest.")
    return [f"{log.name}: {warning}" for warning in warnings]
