from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Options
from baremo.cli.output import show, styled
from baremo.config.project import load_project
from baremo.pipeline.report import report


def command(
    run: str | None = None,
    /,
    *,
    html: Annotated[Path | None, Parameter(alias="--output")] = None,
    markdown: Path | None = None,
    junit: Path | None = None,
    export: Path | None = None,
    baseline: str | None = None,
    options: Options = DEFAULTS,
) -> None:
    """Write a run and its history as one HTML file, or in the forms that are asked for.

    Parameters
    ----------
    run
        A run's id or --json file. By default, the last whole run.
    html
        Write the page here. With no file named, it goes to baremo-report.html.
    markdown
        Write a pull request comment here.
    junit
        Write JUnit XML here.
    export
        Write a row for each answer here, as .xlsx or .csv.
    baseline
        Show changes against this run, not the main branch's one before.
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
    show(options, written, lambda console: console.print(styled(lines), soft_wrap=True))
