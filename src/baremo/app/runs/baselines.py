"""Finds a run's baseline. A retried run keeps its baseline, so retrying cannot give Go."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from baremo.app.workspace import Workspace
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.runs import Run
from baremo.domain.verdicts import Verdict
from baremo.store.runs import LAST
from baremo.store.store import Store


@dataclass(frozen=True)
class BaselineChoice:
    """The baseline's name or id, and whether the set may have changed since it."""

    baseline: str | None = None
    accepts_set_change: bool = False

    @classmethod
    def of(cls, run: Run) -> "BaselineChoice":
        return cls(run.baseline, run.rules.accepts_set_change)


def load(workspace: Workspace, name: str | None) -> Run | None:
    """`name` is a run's id, a --json file, or `last` for the last Go."""
    if name is None:
        return None
    return _last_go(workspace.store) if name == LAST else workspace.history.load(name)


def last_held_back(store: Store, variant: str | None) -> Run | None:
    """The last whole run that was made here, if its baseline kept it from Go."""
    row = next((row for row in store.runs.whole(variant=variant) if row["inputs"]), None)
    if row is None or row["verdict"] == Verdict.GO or not row["baseline"]:
        return None
    run = store.runs.load(row["run_id"])
    return run if run.rules.held_back_by else None


def inherit(
    store: Store, run_id: str, own: BaselineChoice, asked: BaselineChoice
) -> BaselineChoice:
    """The choice of the earlier run `run_id`, unless another baseline is named."""
    accepts = own.accepts_set_change or asked.accepts_set_change
    if own.baseline is None or asked.baseline not in (None, LAST):
        return BaselineChoice(asked.baseline, accepts)
    if own.baseline not in store.runs.ids():
        raise ConfigError(
            f"Run {run_id} had a file as its baseline.", "Give it again, with `--baseline FILE`."
        )
    return BaselineChoice(own.baseline, accepts)


def for_rescoring(store: Store, earlier: Sequence[Run], run: Run) -> tuple[Run, Run | None]:
    """`run`, which rescores the `earlier` runs, and their baseline as its own judge scored it.

    If the history has no such baseline, `run` comes back with a reason that says so.
    """
    from baremo.history.baseline import can_be_compared, without_baseline  # slow to import

    named = next((each.baseline for each in earlier if each.baseline), None)
    held_back = any(each.rules.held_back_by for each in earlier)
    if named is None and not held_back:
        return run, None
    rows = list(store.runs.newest())
    origin = next((_origin(row) for row in rows if row["run_id"] == named), named)
    for baseline in (store.runs.load(row["run_id"]) for row in rows if _origin(row) == origin):
        if can_be_compared(baseline, run) and not store.runs.has_lost_cases(baseline):
            return run, baseline
    reason = without_baseline(named or "", held_back=held_back)
    return replace(run, rules=replace(run.rules, against_baseline=(reason,))), None


def _last_go(store: Store) -> Run:
    """Ordered by when the answers were given, so rescoring an old run does not make it the last."""
    places = {run_id: at for at, run_id in enumerate(store.runs.ids())}
    best: tuple[int, str] | None = None
    for row in store.runs.newest():
        own = places.get(row["run_id"], len(places))
        if best and own < best[0]:
            break
        place = places.get(_origin(row), own)
        is_go = row["verdict"] == Verdict.GO and not row["variant"]
        if is_go and (best is None or place > best[0]):
            best = place, row["run_id"]
    if best is None:
        raise InputError(
            "`--baseline last` is the last run that was Go, and the history has none.",
            "Run without --baseline, or name a run by its id or its --json file.",
        )
    return store.runs.load(best[1])


def _origin(row: dict[str, Any]) -> str:
    return str(row["rescored_from"] or row["run_id"])
