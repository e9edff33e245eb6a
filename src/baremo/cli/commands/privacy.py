"""Commands that protect personal data: anonymize and forget."""

import re
from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from baremo.app.workspace import Workspace
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Flag, HowMany, Name, Options, Several, Text
from baremo.cli.output import show
from baremo.cli.render.privacy import print_erased, print_masked_lines, print_names
from baremo.domain.errors import ConfigError, InputError

_NAMES_LISTED = 30


def anonymize(
    file: Text,
    /,
    *,
    field: Name | None = None,
    spans: Flag = False,
    report: Flag = False,
    n: HowMany | None = None,
    options: Options = DEFAULTS,
) -> int:
    """
    Parameters
    ----------
    file
        The file, or - for standard input. Every field of a .jsonl or .ndjson file is masked.
    field
        Read JSONL and mask only this field. Dots lead into nested ones.
    spans
        Print where the personal data is, in code points, instead of masking it.
    report
        List the values most often masked as names, unmasked, so that products and jargon can be
        allowed. It reads any log or folder that `baremo ingest` does, and stores nothing.
    n
        How many values --report lists. By default, 30.
    """
    masking = Workspace.open_or_default(options.project).masking
    if (report and spans) or (n is not None and not report):
        raise ConfigError(
            "--report takes no --spans, and -n goes only with --report.", "Leave one of them out."
        )
    if report:
        names = masking.report_names(file, field=field, n=_NAMES_LISTED if n is None else n)
        allow = masking.allow_list(names)
        show(options, asdict(names) | {"allow": allow}, print_names, names, allow)
        return 0
    lines, jsonl = masking.mask_lines(file, field=field, spans=spans), masking.is_jsonl(file, field)
    faults = print_masked_lines(lines, spans=spans, jsonl=jsonl, as_json=options.json)
    return InputError.exit_code if faults else 0


def forget(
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
    workspace = Workspace.open(options.project)
    if retention:
        if log or case or user or older_than or not workspace.project.config.privacy.retention_days:
            raise ConfigError(
                "--retention needs `retention_days` under [privacy], and nothing else to erase.",
                "To erase by age once, use --older-than DAYS.",
            )
        erased = launch(workspace.erasure.retain, dry_run=dry_run)
    else:
        erased = launch(
            workspace.erasure.forget,
            logs=log,
            cases=case,
            users=user,
            older_than_days=None if older_than is None else _days(older_than),
            dry_run=dry_run,
        )
    show(options, erased, print_erased, erased)


def _days(written: str) -> float:
    if age := re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:d|days?)?", written.strip().lower()):
        return float(age[1])
    raise ConfigError("--older-than takes a number of days.", "Write 90, or 90d.")
