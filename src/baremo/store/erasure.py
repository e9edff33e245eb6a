"""Erasure rewrites the store's files: a tombstone, the rewriting, and a mark that it is done."""

import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from baremo.domain.errors import StoreError
from baremo.store.store import Commit, Store
from baremo.store.tables.erasures import ERASURES

_ASKED, _DONE = "erasure", "erased"
_SETS = ("log_keys", "user_keys", "question_ids", "case_ids", "label_keys")


@dataclass(frozen=True, slots=True)
class Tombstones:
    """What one erasure names, or all of them together. `before` is in UTC."""

    log_keys: frozenset[str] = frozenset()
    user_keys: frozenset[str] = frozenset()
    question_ids: frozenset[str] = frozenset()
    case_ids: frozenset[str] = frozenset()
    label_keys: frozenset[str] = frozenset()
    before: datetime | None = None
    retention: bool = False


def tombstones(store: Store) -> Tombstones:
    """What must not come back. A case that only outlived the retention may be sampled again."""
    each = [_tombstone(store, commit) for commit in store.commits(_ASKED)]
    asked = [one for one in each if not one.retention]
    return Tombstones(
        log_keys=frozenset().union(*(one.log_keys for one in asked)),
        user_keys=frozenset().union(*(one.user_keys for one in asked)),
        question_ids=frozenset().union(*(one.question_ids for one in asked)),
        case_ids=frozenset().union(*(one.case_ids for one in asked)),
        before=max((one.before for one in each if one.before), default=None),
    )


def commit_tombstone(store: Store, tombstone: Tombstones) -> None:
    erasure_id = secrets.token_hex(6)
    row = asdict(tombstone) | {name: sorted(getattr(tombstone, name)) for name in _SETS}
    row |= {"erasure_id": erasure_id, "requested_at": datetime.now(UTC)}
    store.commit(_ASKED, {ERASURES: [row]}, key=erasure_id)


def erasure_watch(store: Store) -> Callable[[], bool]:
    """A test that raises if data is erased from now on, which work in hand would bring back."""
    before = store.commits(_ASKED)

    def none_since() -> bool:
        if store.commits(_ASKED) != before:
            raise StoreError("Data was erased meanwhile, so nothing was stored.", "Try again.")
        return True

    return none_since


def finish_pending(store: Store, outside: Callable[[Tombstones], None]) -> int:
    """Carry out each erasure that has no mark yet. `outside` erases from the project's files."""
    if not _pending(store):
        return 0
    from baremo.store.erasing import erase

    with store.lock():
        pending = _pending(store)
        for commit in pending:
            tombstone = _tombstone(store, commit)
            outside(tombstone)
            erase(store, tombstone)
            store.commit(_DONE, {}, key=commit.key)
    return len(pending)


def _pending(store: Store) -> list[Commit]:
    commits = store.commits(_ASKED, _DONE)
    done = {commit.key for commit in commits if commit.kind == _DONE}
    return [commit for commit in commits if commit.key not in done]


def _tombstone(store: Store, commit: Commit) -> Tombstones:
    (row,) = store.read(commit, ERASURES).to_dicts()
    log_keys, user_keys, question_ids, case_ids, label_keys = (frozenset(row[n]) for n in _SETS)
    before = row["before"] and row["before"].replace(tzinfo=UTC)
    return Tombstones(
        log_keys, user_keys, question_ids, case_ids, label_keys, before, row["retention"]
    )
