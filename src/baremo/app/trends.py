"""Many runs at once: their figures over time, and the thresholds that their noise supports."""

from collections.abc import Mapping

import polars as pl

from baremo.app.workspace import UseCases
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.runs import Run
from baremo.domain.thresholds import Thresholds
from baremo.domain.trends import Trends
from baremo.history import timeline
from baremo.history.thresholds import current_thresholds, propose, refuse_impossible, replay
from baremo.history.trends import CASE_COLUMNS, trends_of


class TrendAnalysis(UseCases):
    def over_time(
        self, *, branch: str | None = None, all_branches: bool = False, last: int | None = None
    ) -> Trends:
        """The figures of each whole run; by default, of all those on the main branch."""
        if last is not None and last < 1:
            raise ConfigError("--last must be 1 or more.", "Leave it out to see every run.")
        if branch and all_branches:
            raise ConfigError("--branch and --all-branches contradict each other.", "Give one.")
        if all_branches:
            runs, branches = timeline.Timeline(self.whole_runs())
        elif branch is None:
            runs, branches = self._on_main()
        else:
            runs, branches = timeline.on_branch(self.whole_runs(), branch)
        return self.of_runs(runs.tail(last) if last else runs, branches)

    def thresholds(
        self, *, trying: Mapping[str, float] | None = None, last: int = 20
    ) -> Thresholds:
        """Propose thresholds, and replay the `last` runs under them, or under `trying`."""
        if last < 1:
            raise ConfigError("--last must be 1 or more.", "Leave it out to use the last 20 runs.")
        stretches = self._steady_stretches(last)
        current = current_thresholds(self.project.config, stretches[-1][-1])
        refuse_impossible(trying or {}, current)
        proposals = propose(stretches, current)
        supported = {p.name: p.supported for p in proposals if p.supported is not None}
        under = current | dict(trying or supported)
        intact = (r for runs in stretches for r in runs if not self.store.runs.has_lost_cases(r))
        replays = tuple(replay(run, under) for run in intact)
        return Thresholds(len(stretches[-1]), tuple(proposals), under, replays)

    def whole_runs(self) -> pl.DataFrame:
        """One row for each run of the whole set, oldest first."""
        return timeline.whole(self.store.summaries.of_runs(timeline.RUN_COLUMNS))

    def of_runs(self, runs: pl.DataFrame, branches: tuple[str, ...]) -> Trends:
        """The trends over these rows of `whole_runs`."""
        figure = timeline.leading_figure(runs)
        columns = [*CASE_COLUMNS, timeline.case_column(figure)]
        cases = self.store.summaries.of_cases(runs["run_id"].to_list(), columns)
        return trends_of(timeline.with_changes(runs), cases, figure, branches)

    def _on_main(self) -> timeline.Timeline:
        return timeline.on_main(self.whole_runs(), self.project.config.history.main_branch)

    def _steady_stretches(self, last: int) -> list[list[Run]]:
        """The latest runs under today's judge and rubric, split wherever something changed."""
        runs = self._on_main().runs
        if runs.is_empty():
            raise InputError(
                "The history has no whole run to learn from.", "`baremo run` makes one."
            )
        stretches = timeline.steady_stretches(timeline.judged_alike(runs).tail(last))
        return [[self.store.runs.load(run_id) for run_id in ids] for ids in stretches]
