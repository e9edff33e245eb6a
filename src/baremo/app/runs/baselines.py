"""Which run is the baseline. A second try must never lower the bar that the first one missed."""

from dataclasses import dataclass, replace
from typing import Any

from baremo.app.workspace import Workspace
from baremo.config.project import Project
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.runs import Run
from baremo.domain.verdicts import Verdict
from baremo.store.runs import LAST
from baremo.store.store import Store


@dataclass(frozen=True)
class Gate:
    """The baseline's name or id, and whether the set may have changed since it."""

    baseline: str | None = None
    accepts_set_change: bool = False

    @classmethod
    def of(cls, run: Run) -> "Gate":
        return cls(run.baseline, run.rules.accepts_set_change)


def load_baseline(project: Project, name: str | None) -> Run | None:
    if name is None:
        return None
    if name == LAST:
        return _last_go(Store(project.store_folder))
    return Workspace(project).history.load(name)


def held_back_last(store: Store) -> Run | None:
    """The last whole run that was made here, if its baseline kept it from Go."""
    row = next((row for row in store.runs.whole() if row["inputs"]), None)
    if row is None or row["verdict"] == Verdict.GO or not row["baseline"]:
        return None
    run = store.runs.load(row["run_id"])
    return run if run.rules.held_back_by else None


def carried_over(store: Store, run_id: str, own: Gate, asked: Gate) -> Gate:
    """An earlier run's gate, unless another baseline is named."""
    accepts = own.accepts_set_change or asked.accepts_set_change
    if own.baseline is None or asked.baseline not in (None, LAST):
        return Gate(asked.baseline, accepts)
    if own.baseline not in store.runs.ids():
        raise ConfigError(
            f"Run {run_id} had a file as its baseline.", "Give it again, with `--baseline FILE`."
        )
    return Gate(own.baseline, accepts)


def with_its_baseline(store: Store, old: Run, again: Run) -> tuple[Run, Run | None]:
    """A rescoring of `old`, and that run's baseline as the same judge scored it.

    If the history has none such, the rescoring's rules say so.
    """
    from baremo.history.baseline import can_be_compared, without_baseline

    known = old.rescored_from in store.runs.ids()
    earlier = [old, *([store.runs.load(old.rescored_from)] if old.rescored_from and known else [])]
    named = next((run.baseline for run in earlier if run.baseline), None)
    held_back = any(run.rules.held_back_by for run in earlier)
    if named is None and not held_back:
        return again, None
    rows = list(store.runs.newest())
    origin = next((_origin(row) for row in rows if row["run_id"] == named), named)
    for run in (store.runs.load(row["run_id"]) for row in rows if _origin(row) == origin):
        if can_be_compared(run, again) and not store.runs.has_lost_cases(run):
            return again, run
    said = without_baseline(named or "", held_back=held_back)
    return replace(again, rules=replace(again.rules, against_baseline=(said,))), None


def _last_go(store: Store) -> Run:
    """A rescoring stands in the place of the run whose answers it judged."""
    places = {run_id: at for at, run_id in enumerate(store.runs.ids())}
    best: tuple[int, str] | None = None
    for row in store.runs.newest():
        own = places.get(row["run_id"], len(places))
        if best and own < best[0]:
            break
        place = places.get(_origin(row), own)
        if row["verdict"] == Verdict.GO and (best is None or place > best[0]):
            best = place, row["run_id"]
    if best is None:
        raise InputError(
            "`--baseline last` is the last run that was Go, and the history has none.",
            "Run without --baseline, or name a run by its id or its --json file.",
        )
    return store.runs.load(best[1])


def _origin(row: dict[str, Any]) -> str:
    return str(row["rescored_from"] or row["run_id"])
