"""Whether the last run still speaks for the project."""

from baremo.app.runs.baselines import Gate, held_back_last
from baremo.app.runs.identity import Identity, identify, inputs
from baremo.app.runs.plan import Plan, plan_run
from baremo.config.project import Project
from baremo.domain.runs import Run
from baremo.domain.verdicts import Verdict
from baremo.store.store import Store


def tracks_something(project: Project) -> bool:
    """A `chat` target's prompt and model are tracked by themselves."""
    target = project.config.target
    return target is not None and (target.kind == "chat" or any(dict(target.tracks).values()))


def reusable_run(store: Store, plan: Plan, identity: Identity, gate: Gate) -> Run | None:
    if plan.selection.is_partial or not tracks_something(plan.project):
        return None
    last = _last_with(store, inputs(plan, store, identity, gate))
    if last is None or last.outcome.verdict is Verdict.INCONCLUSIVE:
        return None
    return None if store.runs.has_lost_cases(last) else last


def still_held_back(store: Store, plan: Plan, identity: Identity) -> Run | None:
    """The last run, if its baseline kept it from Go and nothing has changed since."""
    last = held_back_last(store)
    return last if last and last.inputs == inputs(plan, store, identity, Gate.of(last)) else None


def would_stay_inconclusive(project: Project) -> bool:
    """Nothing has changed, and no outage was the cause: another run would only cost money."""
    store, plan = Store(project.store_folder), plan_run(project)
    identity = identify(plan, store)
    held = still_held_back(store, plan, identity)
    last = _last_with(store, inputs(plan, store, identity, Gate.of(held) if held else Gate()))
    return bool(last and last.outcome.verdict is Verdict.INCONCLUSIVE and not last.outcome.missing)


def _last_with(store: Store, same_as: str) -> Run | None:
    last = next(store.runs.newest(), None)
    if last is None or last["partial"] or last["inputs"] != same_as:
        return None
    # An imported or unfinished run may have seen a failure. One with missing scores leaves its own.
    if last["run_id"] != store.runs.last_stored() or len(store.journals.unfinished()) > bool(
        last["missing"]
    ):
        return None
    return store.runs.load(last["run_id"])
