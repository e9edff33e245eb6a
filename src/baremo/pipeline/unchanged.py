"""Whether the last run still speaks for the project."""

from typing import Any

from baremo.config.project import Project
from baremo.domain.runs import Run
from baremo.domain.verdicts import Verdict
from baremo.pipeline.identity import identify, inputs
from baremo.pipeline.plan import Plan, plan_run
from baremo.store.journal import count_unfinished
from baremo.store.runs import has_lost_cases, load_run, newest_runs
from baremo.store.store import Store


def tracks_something(project: Project) -> bool:
    """A `chat` target's prompt and model are tracked by themselves."""
    target = project.config.target
    return target is not None and (target.kind == "chat" or any(dict(target.tracks).values()))


def reusable_run(store: Store, plan: Plan, same_as: str) -> Run | None:
    if plan.selection.is_partial or not tracks_something(plan.project):
        return None
    last = _last_with(store, same_as)
    if last is None or last["verdict"] == Verdict.INCONCLUSIVE:
        return None
    run = load_run(store, last["run_id"])
    return None if has_lost_cases(store, run) else run


def would_stay_inconclusive(project: Project) -> bool:
    """Nothing has changed, and no outage was the cause: another run would only cost money."""
    store, plan = Store(project.store_folder), plan_run(project)
    last = _last_with(store, inputs(plan, store, identify(plan, store), baseline=None))
    return last is not None and last["verdict"] == Verdict.INCONCLUSIVE and not last["missing"]


def _last_with(store: Store, same_as: str) -> dict[str, Any] | None:
    last = next(newest_runs(store), None)
    if last is None or last["partial"] or last["inputs"] != same_as:
        return None
    # An unfinished run may have seen a failure since. One with missing scores leaves its own.
    return None if count_unfinished(store) > bool(last["missing"]) else last
