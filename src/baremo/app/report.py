from dataclasses import dataclass
from pathlib import Path

import polars as pl

from baremo.app.compare import load_named
from baremo.app.trends import every_whole_run, trends_over
from baremo.config.project import Project
from baremo.domain.errors import InputError
from baremo.domain.files import replace_file
from baremo.domain.progress import stage
from baremo.domain.runs import Run
from baremo.history import timeline
from baremo.history.compare import compare
from baremo.reports import junit as as_junit
from baremo.reports import markdown as as_markdown
from baremo.reports.export import export as export_table
from baremo.stages.calibrate.status import agreements
from baremo.store.store import Store

DEFAULT_PAGE = "baremo-report.html"
_RUNS_CHARTED = 300


@dataclass(frozen=True)
class Written:
    run_id: str
    files: dict[str, str]


def report(
    project: Project,
    *,
    run: str | None = None,
    baseline: str | None = None,
    html: Path | None = None,
    markdown: Path | None = None,
    junit: Path | None = None,
    export: Path | None = None,
) -> Written:
    """Of the latest whole run, unless one is named. With no file named, it writes the page."""
    shown = stage("load the run", lambda: load_named(project, run or _latest(project)))
    against = load_named(project, baseline) if baseline else None
    if not (html or markdown or junit or export):
        html = Path(DEFAULT_PAGE)
    if export:
        stage("export", lambda: export_table(shown, export))
    stage(
        "write",
        lambda: write_reports(
            project, shown, junit=junit, markdown=markdown, html=html, baseline=against
        ),
    )
    files = {"html": html, "markdown": markdown, "junit": junit, "export": export}
    return Written(shown.run_id, {kind: str(at.absolute()) for kind, at in files.items() if at})


def write_reports(
    project: Project,
    run: Run,
    *,
    junit: Path | None = None,
    markdown: Path | None = None,
    html: Path | None = None,
    baseline: Run | None = None,
) -> None:
    """Without a `baseline`, the run is set against its own, or the main branch's run before it."""
    if junit:
        replace_file(junit, as_junit.junit(run))
    if not (markdown or html):
        return
    main_branch = project.config.history.main_branch
    runs, branches = timeline.up_to(every_whole_run(project), run, main_branch)
    before = baseline or _earlier(Store(project.store_folder), run, runs)
    comparison = compare(before, run) if before and run.outcome.verdict else None
    language = project.config.language
    if markdown:
        replace_file(markdown, as_markdown.markdown(run, comparison, language))
    if html:
        from baremo.app.coverage import coverage
        from baremo.reports import html as as_html

        trends = trends_over(project, runs.tail(_RUNS_CHARTED), branches)
        agreed = dict(agreements(project, run))
        covered = coverage(project, run.cases) if run.cases else None
        replace_file(html, as_html.html(run, comparison, trends, agreed, covered, language))


def _latest(project: Project) -> str:
    if (run_id := Store(project.store_folder).runs.latest()) is None:
        raise InputError("The history has no run to report on.", "`baremo run` makes one.")
    return run_id


def _earlier(store: Store, run: Run, runs: pl.DataFrame) -> Run | None:
    run_id = run.baseline if run.baseline in store.runs.ids() else timeline.latest_other(runs, run)
    return store.runs.load(run_id) if run_id else None
