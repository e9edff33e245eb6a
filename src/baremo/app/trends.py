import polars as pl

from baremo.config.project import Project
from baremo.domain.errors import ConfigError
from baremo.domain.progress import stage
from baremo.domain.trends import Trends
from baremo.history import timeline
from baremo.history.trends import CASE_COLUMNS, trends_of
from baremo.store.store import Store


def trends(
    project: Project,
    *,
    branch: str | None = None,
    all_branches: bool = False,
    last: int | None = None,
) -> Trends:
    """Whole runs over time; by default, all those of the main branch."""
    if last is not None and last < 1:
        raise ConfigError("--last must be 1 or more.", "Leave it out to see every run.")
    if branch and all_branches:
        raise ConfigError("--branch and --all-branches contradict each other.", "Give one.")
    runs, branches = stage("read the runs", lambda: _chosen(project, branch, all_branches))
    shown = runs.tail(last) if last else runs
    return stage("work out the trends", lambda: trends_over(project, shown, branches))


def every_whole_run(project: Project) -> pl.DataFrame:
    return timeline.whole(Store(project.store_folder).summaries.of_runs(timeline.RUN_COLUMNS))


def trends_over(project: Project, runs: pl.DataFrame, branches: tuple[str, ...]) -> Trends:
    figure = timeline.leading_figure(runs)
    columns = [*CASE_COLUMNS, timeline.case_column(figure)]
    cases = Store(project.store_folder).summaries.of_cases(runs["run_id"].to_list(), columns)
    return trends_of(timeline.with_changes(runs), cases, figure, branches)


def _chosen(project: Project, branch: str | None, all_branches: bool) -> timeline.Timeline:
    runs = every_whole_run(project)
    if all_branches:
        return timeline.Timeline(runs)
    if branch is None:
        return timeline.on_main(runs, project.config.history.main_branch)
    return timeline.on_branch(runs, branch)
