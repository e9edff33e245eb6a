from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Flag, Options
from baremo.cli.output import show
from baremo.cli.run_summary import print_estimate, print_run
from baremo.config.project import load_project
from baremo.domain.run_json import run_document
from baremo.pipeline.dry_run import dry_run as estimate_run
from baremo.pipeline.plan import Selection
from baremo.pipeline.run import run

Several = Annotated[tuple[str, ...], Parameter(negative="", show_default=False)]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Reports:
    """Files to write.

    Parameters
    ----------
    junit
        Write JUnit XML here.
    markdown
        Write a pull request comment here.
    html
        Write the HTML report here.
    """

    junit: Path | None = None
    markdown: Path | None = None
    html: Path | None = None


_NO_REPORTS = Reports()


def command(
    *,
    baseline: str | None = None,
    resume: Flag = False,
    if_changed: Flag = False,
    case: Several = (),
    tag: Several = (),
    repeats: int | None = None,
    dry_run: Flag = False,
    reports: Reports = _NO_REPORTS,
    options: Options = DEFAULTS,
) -> int:
    """Exits 0 for Go, 1 for No-Go, 2 for bad usage or input, and 3 for Inconclusive or stopped.

    Parameters
    ----------
    baseline
        A run's id or --json file. A regression from it, or a reopened bug, is No-Go.
    resume
        Finish the last unfinished run, paying only for what it lacks.
    if_changed
        Repeat the last verdict if nothing that is tracked has changed.
    case
        Run only this case; may be repeated. A part of the set is never Go.
    tag
        Run only the cases with this tag; may be repeated.
    repeats
        Ask this many times in place of the config's. Never Go.
    dry_run
        Count the requests and estimate the tokens, calling nothing.
    """
    project = load_project(options.project)
    if dry_run:
        estimate = estimate_run(project, Selection(case, tag, repeats))
        show(options, estimate, lambda console: print_estimate(console, estimate))
        return 0
    result = launch(
        run,
        project,
        cases=case,
        tags=tag,
        repeats=repeats,
        baseline=baseline,
        resume=resume,
        if_changed=if_changed,
    )
    if reports != _NO_REPORTS:
        from baremo.pipeline.report import write_reports

        write_reports(project, result.run, **vars(reports), baseline=result.baseline)
    document = run_document(result.run) | {"reused": result.reused}
    show(options, document, lambda console: print_run(console, result.run, result.reused))
    return result.run.outcome.exit_code
