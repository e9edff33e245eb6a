from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from baremo.calibration.records import UnreadableRecord, read_record
from baremo.calibration.rule import Tally
from baremo.config.project import Project
from baremo.domain.errors import InputError
from baremo.domain.files import replace_file
from baremo.domain.progress import stage
from baremo.domain.runs import Run
from baremo.history import timeline
from baremo.history.compare import compare
from baremo.pipeline.compare import load_named
from baremo.pipeline.trends import every_whole_run, trends_over
from baremo.reports import junit as as_junit
from baremo.reports import markdown as as_markdown
from baremo.reports.export import export as export_table
from baremo.statistics.agreement import agreed
from baremo.store.runs import LAST, load_run, run_ids, whole_runs
from baremo.store.store import Store

if TYPE_CHECKING:
    from baremo.reports.html import Agreement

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
    runs, branches = _history_up_to(project, run)
    before = baseline or _earlier(Store(project.store_folder), run, runs)
    comparison = compare(before, run) if before and run.outcome.verdict else None
    language = project.config.language
    if markdown:
        replace_file(markdown, as_markdown.markdown(run, comparison, language))
    if html:
        from baremo.pipeline.coverage import coverage
        from baremo.reports import html as as_html

        trends = trends_over(project, runs.tail(_RUNS_CHARTED), branches)
        agreements = dict(_agreements(project, run))
        covered = coverage(project, run.cases) if run.cases else None
        replace_file(html, as_html.html(run, comparison, trends, agreements, covered, language))


def _latest(project: Project) -> str:
    store = Store(project.store_folder)
    if not run_ids(store):
        raise InputError("The history has no run to report on.", "`baremo run` makes one.")
    return next((row["run_id"] for row in whole_runs(store)), LAST)


def _history_up_to(project: Project, run: Run) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """The main branch's whole runs before this one, and then this one, whatever its branch."""
    runs = every_whole_run(project)
    own = runs.filter(pl.col("origin") == (run.rescored_from or run.run_id))
    until = own["started_at"][0] if own.height else run.started_at.replace(tzinfo=None)
    earlier = runs.filter(pl.col("started_at") < until)
    branches = timeline.main_branches(earlier, project.config.history.main_branch)
    on_main = timeline.on_branches(earlier, branches, unnamed=True)
    return pl.concat([on_main, own]), branches


def _earlier(store: Store, run: Run, runs: pl.DataFrame) -> Run | None:
    if run.baseline in run_ids(store):
        return load_run(store, str(run.baseline))
    others = runs.filter(pl.col("origin") != (run.rescored_from or run.run_id))
    return load_run(store, others["run_id"][-1]) if others.height else None


def _agreements(project: Project, run: Run) -> Iterator[tuple[str, "Agreement"]]:
    """Today's calibration, where it is the one that the run was decided under."""
    from baremo.reports.html import Agreement

    for metric in run.rules.metrics:
        try:
            record = read_record(project, metric.name)
        except UnreadableRecord:
            continue
        if record and record.judge == run.judge and record.calibrated_at <= run.finished_at:
            tally = Tally.of(record.scores, metric)
            share = agreed(tally.table) / tally.labels if tally.labels else None
            kappa = None if tally.kappa is None else float(tally.kappa)
            yield metric.name, Agreement(record.calibrated_at, tally.labels, share, kappa)
