from collections.abc import Mapping

from baremo.app.trends import every_whole_run
from baremo.config.project import Project
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.progress import stage
from baremo.domain.runs import Run
from baremo.domain.thresholds import Thresholds
from baremo.history import timeline
from baremo.history.thresholds import current_thresholds, propose, refuse_impossible, replay
from baremo.store.store import Store


def thresholds(
    project: Project, *, trying: Mapping[str, float] | None = None, last: int = 20
) -> Thresholds:
    """Past runs are replayed under `trying`, or without it under the thresholds proposed."""
    if last < 1:
        raise ConfigError("--last must be 1 or more.", "Leave it out to use the last 20 runs.")
    stretches = stage("load the runs", lambda: _stretches(project, last))
    current = current_thresholds(project.config, stretches[-1][-1])
    refuse_impossible(trying or {}, current)
    proposals = stage("propose", lambda: propose(stretches, current))
    supported = {p.name: p.supported for p in proposals if p.supported is not None}
    under = current | dict(trying or supported)
    store = Store(project.store_folder)
    intact = [run for runs in stretches for run in runs if not store.runs.has_lost_cases(run)]
    replays = stage("replay", lambda: tuple(replay(run, under) for run in intact))
    return Thresholds(len(stretches[-1]), tuple(proposals), under, replays)


def _stretches(project: Project, last: int) -> list[list[Run]]:
    """The latest runs under today's judge and rubric, parted wherever something changed."""
    runs = timeline.on_main(every_whole_run(project), project.config.history.main_branch).runs
    if runs.is_empty():
        raise InputError("The history has no whole run to learn from.", "`baremo run` makes one.")
    store = Store(project.store_folder)
    stretches = timeline.steady_stretches(timeline.judged_alike(runs).tail(last))
    return [[store.runs.load(run_id) for run_id in ids] for ids in stretches]
