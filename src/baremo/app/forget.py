"""Erasure by log, case, user or age, from the store and from the files that baremo wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

from baremo.config.project import Project
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.progress import notice, stage
from baremo.privacy.anonymizer import Anonymizer
from baremo.store.erasure import Tombstones
from baremo.store.store import Store

if TYPE_CHECKING:
    from baremo.store.lineage import Lineage

_ALWAYS_OUT_OF_REACH = (
    "the logs and bug reports themselves",
    "exports: reports, --json files, and sheets of cases or labels",
    "git history, other clones, and backups",
    "what the target and an external judge keep",
)
_MOST_DAYS = 36_500


@dataclass(frozen=True, slots=True)
class Erased:
    """`asked` counts logged questions; `questions`, the distinct ones of which nothing is left."""

    dry_run: bool
    asked: int = 0
    questions: int = 0
    cases: int = 0
    answers: int = 0
    unfinished_answers: int = 0
    scores: int = 0
    labels: int = 0
    case_ids: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    out_of_reach: tuple[str, ...] = _ALWAYS_OUT_OF_REACH

    @property
    def anything(self) -> bool:
        return any((self.asked, self.cases, self.answers, self.unfinished_answers, self.labels))


def user_key(project: Project, user_id: str) -> str:
    """All that baremo keeps of a user's id, and all that a flow is told."""
    store = Store(project.store_folder)
    store.refuse_damage()  # an older store's key is checked against its files
    return store.keyed_hash(user_id.strip())


def log_keys_of(project: Project, paths: Sequence[str]) -> list[str]:
    from baremo.app.logs.ingest import log_keys

    Store(project.store_folder).refuse_damage()
    keys: set[str] = set()
    for path in paths:
        if not (found := log_keys(project, path)):
            raise InputError(
                f"No log was ingested from {_shown(project, path)}, so nothing was erased.",
                "Give the path that `baremo ingest` was given. The file itself may be gone.",
            )
        keys |= found
    return sorted(keys)


def forget(
    project: Project,
    *,
    log_keys: Sequence[str] = (),
    cases: Sequence[str] = (),
    user_keys: Sequence[str] = (),
    older_than_days: float | None = None,
    dry_run: bool = False,
) -> Erased:
    """Erase what any of the arguments names, and all that came from it."""
    if not (log_keys or cases or user_keys or older_than_days is not None):
        raise ConfigError(
            "Say what to erase.", "Give --log FILE, --case ID, --user ID or --older-than DAYS."
        )
    asked = Tombstones(
        log_keys=frozenset(log_keys),
        user_keys=frozenset(user_keys),
        case_ids=frozenset(cases),
        before=None if older_than_days is None else _days_ago(older_than_days),
    )
    return stage("erase", lambda: _erase(project, asked, dry_run))


def retain(project: Project, *, dry_run: bool = False) -> Erased:
    """Erase what is older than `retention_days`, but no case of the set and no label."""
    days = project.config.privacy.retention_days
    if days is None:
        return Erased(dry_run)
    asked = Tombstones(before=_days_ago(days), retention=True)
    return stage("erase", lambda: _erase(project, asked, dry_run))


def finish_erasures(project: Project) -> None:
    """Finish what a crash cut short. With nothing to finish, it only lists a folder."""
    if Store(project.store_folder).erasures.finish_pending(partial(_erase_files, project)):
        notice("Finished an erasure that had been interrupted.")


def _erase_files(project: Project, tombstone: Tombstones) -> None:
    from baremo.app.erasable import Erasable

    if tombstone.case_ids or tombstone.label_keys:
        Erasable(project).erase(tombstone)


def _erase(project: Project, asked: Tombstones, dry_run: bool) -> Erased:
    store = Store(project.store_folder)
    with store.erasures.planning() as lineage:
        if not dry_run:
            finish_erasures(project)
        tombstone, erased = _planned(project, lineage, asked, dry_run)
        if dry_run or not (erased.anything or asked.log_keys or asked.user_keys):
            return erased
        store.erasures.erase(tombstone, partial(_erase_files, project))
    return erased


def _planned(
    project: Project, lineage: "Lineage", asked: Tombstones, dry_run: bool
) -> tuple[Tombstones, Erased]:
    from baremo.app.erasable import Erasable

    files = Erasable(project)
    tombstone = lineage.with_derived_cases(asked)
    inputs = lineage.stored_inputs(tombstone.case_ids)
    if unknown := sorted(asked.case_ids - inputs.keys() - files.case_ids - files.labelled_ids):
        raise InputError(
            f"There is no case '{_shown(project, unknown[0])}', so nothing was erased.",
            '`baremo sql "SELECT case_id, input FROM cases"` shows their ids.',
        )
    if asked.retention:
        tombstone = replace(tombstone, case_ids=tombstone.case_ids - files.case_ids)
    else:
        texts = set().union(*inputs.values())
        keys = lineage.label_keys(tombstone, texts) | files.label_keys(tombstone, texts)
        tombstone = replace(tombstone, label_keys=frozenset(keys))
    reach = lineage.reach(tombstone)
    case_ids = reach.case_ids | files.cases_reached(tombstone).keys()
    return tombstone, Erased(
        dry_run,
        asked=reach.asked,
        questions=reach.questions,
        cases=len(case_ids),
        answers=reach.answers,
        unfinished_answers=reach.unfinished_answers,
        scores=reach.scores,
        labels=len(reach.labels | files.labels_reached(tombstone)),
        case_ids=tuple(sorted(case_ids)),
        files=files.changed(tombstone),
        out_of_reach=(*files.out_of_reach(tombstone), *_ALWAYS_OUT_OF_REACH),
    )


def _days_ago(days: float) -> datetime:
    if not 0 <= days <= _MOST_DAYS:
        raise ConfigError("An age is a number of days, from 0 to 36,500.", "Write 90, or 90d.")
    return datetime.now(UTC) - timedelta(days)


def _shown(project: Project, typed: str) -> str:
    return Anonymizer.of(project).without_model().mask(typed)
