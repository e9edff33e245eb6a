from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from baremo.app.runs.dry_run import dry_run as estimate_run
from baremo.app.runs.plan import Selection
from baremo.app.runs.run import run
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Count, File, Flag, Options, RunName, Several
from baremo.cli.output import show
from baremo.cli.run_summary import print_estimate, print_run
from baremo.config.project import load_project
from baremo.domain.run_json import run_document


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

    junit: File | None = None
    markdown: File | None = None
    html: File | None = None


_NO_REPORTS = Reports()


def command(
    *,
    baseline: RunName | None = None,
    accept_set_change: Flag = False,
    resume: Flag = False,
    if_changed: Flag = False,
    case: Annotated[Several, Parameter(metavar="ID")] = (),
    tag: Annotated[Several, Parameter(metavar="TAG")] = (),
    repeats: Count | None = None,
    dry_run: Flag = False,
    reports: Reports = _NO_REPORTS,
    options: Options = DEFAULTS,
) -> int:
    """
    Parameters
    ----------
    baseline
        A run's id, a --json file, or `last` for the last Go. A regression from it, or a reopened
        bug, is No-Go.
    accept_set_change
        Allow Go although cases have left the set, or been reworded, since the baseline.
    resume
        Finish the last unfinished run, paying only for what it lacks.
    if_changed
        Repeat the last verdict if nothing that is tracked has changed.
    case
        Run only this case, which is never Go. May be repeated.
    tag
        Run only the cases with this tag, which is never Go. May be repeated.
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
        accept_set_change=accept_set_change,
    )
    if reports != _NO_REPORTS:
        from baremo.app.report import write_reports

        write_reports(project, result.run, **vars(reports), baseline=result.baseline)
    document = run_document(result.run) | {"reused": result.reused}
    show(options, document, lambda console: print_run(console, result.run, result.reused))
    return result.run.outcome.exit_code
