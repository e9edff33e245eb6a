from typing import Annotated

from cyclopts import Parameter

from baremo.app.report import report
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, File, Options, RunName
from baremo.cli.output import say, show
from baremo.config.project import load_project


def command(
    run: str | None = None,
    /,
    *,
    html: Annotated[File | None, Parameter(alias="--output")] = None,
    markdown: File | None = None,
    junit: File | None = None,
    export: File | None = None,
    baseline: RunName | None = None,
    options: Options = DEFAULTS,
) -> None:
    """
    Parameters
    ----------
    run
        A run's id, its start, `last`, or a --json file. By default, the last whole run.
    html
        Write the page here. With no file named, it goes to baremo-report.html.
    markdown
        Write a pull request comment here.
    junit
        Write JUnit XML here.
    export
        Write a row for each answer here, as .xlsx or .csv.
    baseline
        The run to compare with. By default, the one before it on the main branch.
    """
    written = launch(
        report,
        load_project(options.project),
        run=run,
        baseline=baseline,
        html=html,
        markdown=markdown,
        junit=junit,
        export=export,
    )
    lines = "\n".join(f"Wrote {path} (run {written.run_id})." for path in written.files.values())
    show(options, written, lambda console: say(console, lines))
