from collections.abc import Mapping

from baremo.config.project import Project
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.metrics import RUBRIC
from baremo.domain.progress import stage
from baremo.domain.runs import Rules, Run
from baremo.domain.thresholds import Thresholds
from baremo.history import timeline
from baremo.history.thresholds import MEAN, PASS_RATE, propose, replay
from baremo.pipeline.trends import history
from baremo.store.runs import has_lost_cases, load_run
from baremo.store.store import Store


def thresholds(
    project: Project, *, trying: Mapping[str, float] | None = None, last: int = 20
) -> Thresholds:
    """Past runs are replayed under `trying`, or without it under the thresholds proposed."""
    if last < 1:
        raise ConfigError("--last must be 1 or more.", "Leave it out to use the last 20 runs.")
    stretches = stage("load the runs", lambda: _stretches(project, last))
    current = _current(project, stretches[-1][-1])
    _refuse_impossible(trying or {}, current)
    proposals = stage("propose", lambda: propose(stretches, current))
    supported = {p.name: p.supported for p in proposals if p.supported is not None}
    under = current | dict(trying or supported)
    store = Store(project.store_folder)
    intact = [run for runs in stretches for run in runs if not has_lost_cases(store, run)]
    replays = stage("replay", lambda: tuple(replay(run, under) for run in intact))
    return Thresholds(len(stretches[-1]), tuple(proposals), under, replays)


def _stretches(project: Project, last: int) -> list[list[Run]]:
    """The latest runs under today's judge and rubric, parted wherever something changed."""
    runs, _ = history(project)
    if runs.is_empty():
        raise InputError("The history has no whole run to learn from.", "`baremo run` makes one.")
    store = Store(project.store_folder)
    recent = timeline.with_changes(timeline.judged_alike(runs).tail(last))
    stretches: list[list[Run]] = []
    for run_id, changed in recent["run_id", "changed"].iter_rows():
        if changed or not stretches:
            stretches.append([])
        stretches[-1].append(load_run(store, run_id))
    return stretches


def _current(project: Project, latest: Run) -> dict[str, float]:
    """The config's thresholds, for what the latest run was scored on."""
    config = project.config
    configured = Rules(config.selected_metrics)
    current = {MEAN: config.threshold.mean} if latest.rules.metric(RUBRIC) else {}
    if latest.rules.gates_on_pass_rate:
        current[PASS_RATE] = config.threshold.pass_rate
    others = [metric for metric in latest.rules.metrics if metric.name != RUBRIC]
    return current | {m.name: (configured.metric(m.name) or m).threshold for m in others}


def _refuse_impossible(trying: Mapping[str, float], current: Mapping[str, float]) -> None:
    for name, value in trying.items():
        if name not in current:
            raise ConfigError(
                f"The verdict of the latest run has no threshold on '{name}'.",
                f"It has them on: {', '.join(current)}.",
            )
        best = 2 if name == MEAN else 1
        if not 0 <= value <= best:
            raise ConfigError(f"{value} is no threshold for {name}.", f"Give one from 0 to {best}.")
