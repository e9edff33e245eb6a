import polars as pl

from baremo.config.project import Project
from baremo.domain.errors import ConfigError
from baremo.domain.progress import stage
from baremo.domain.trends import Trends
from baremo.history import timeline
from baremo.history.trends import CASE_COLUMNS, trends_of
from baremo.store.history import case_summaries, run_summaries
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
    runs, branches = stage("read the runs", lambda: history(project, branch, all_branches))
    shown = runs.tail(last) if last else runs
    return stage("work out the trends", lambda: trends_over(project, shown, branches))


def history(
    project: Project, branch: str | None = None, all_branches: bool = False
) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """The timeline of whole runs, and the branches that it keeps to."""
    if branch and all_branches:
        raise ConfigError("--branch and --all-branches contradict each other.", "Give one.")
    runs = every_whole_run(project)
    if all_branches:
        return runs, ()
    if branch is None:
        branches = timeline.main_branches(runs, project.config.history.main_branch)
        return timeline.on_branches(runs, branches, unnamed=True), branches
    known = list(dict.fromkeys(runs["branch"].drop_nulls().reverse()))
    if branch not in known:
        raise ConfigError(
            f"No whole run was made on the branch '{branch}'.",
            f"The latest branches are: {', '.join(known[:10])}." if known else "None has one.",
        )
    return timeline.on_branches(runs, [branch], unnamed=False), (branch,)


def every_whole_run(project: Project) -> pl.DataFrame:
    return timeline.whole(run_summaries(Store(project.store_folder), timeline.RUN_COLUMNS))


def trends_over(project: Project, runs: pl.DataFrame, branches: tuple[str, ...]) -> Trends:
    figure = timeline.leading_figure(runs)
    columns = [*CASE_COLUMNS, timeline.case_column(figure)]
    cases = case_summaries(Store(project.store_folder), runs["run_id"].to_list(), columns)
    return trends_of(timeline.with_changes(runs), cases, figure, branches)
