"""The secret behind keyed hashes. With another key, no stored user or log line would match."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from baremo.domain.errors import StoreError
from baremo.domain.files import replace_synced
from baremo.domain.fingerprints import keyed_hash
from baremo.store.disk import writing
from baremo.store.tables.questions import CHECKPOINTS, LOG_READS

if TYPE_CHECKING:
    from baremo.store.database import Database

_KEYED_COMMITS = ("ingest", "inbox")


def load_key(db: "Database") -> bytes:
    """Read the key, or make it, and verify it against the hash in `key.check`.

    An empty `key.check` accepts any key: that is how a user goes on after losing theirs.
    """
    path, check_path = db.folder / "key", db.folder / "key.check"
    with writing(db.folder):
        if not _content(path):
            _make(db, path, check_path)
        key, check = path.read_bytes(), _content(check_path)
        # An editor or a secrets manager may have added a line end.
        for form in dict.fromkeys((key, key.strip())):
            if _check_of(form) == check:
                return form
            if check == b"" or (check is None and _fits_first_release(db, form)):
                return _adopt(form, check_path)
        if check is None and _predates_first_ingest(db, path):
            return _adopt(key, check_path)
    raise _refusal(f"{path} is not the key that this store was written with.", check_path)


def _make(db: "Database", path: Path, check_path: Path) -> None:
    with db.lock():
        if _content(path):
            return
        check = _content(check_path)
        if check or (check is None and db.commits(*_KEYED_COMMITS)):
            raise _refusal(f"The store's key, {path}, is lost.", check_path)
        replace_synced(path, secrets.token_hex(32).encode(), mode=0o600)


def _content(path: Path) -> bytes | None:
    return path.read_bytes().strip() if path.exists() else None


def _check_of(key: bytes) -> bytes:
    return keyed_hash(key, "key check").encode()


def _adopt(key: bytes, check_path: Path) -> bytes:
    """Record this key as the store's."""
    with suppress(OSError):  # a store that is read-only can still be read
        replace_synced(check_path, _check_of(key))
    return key


def _fits_first_release(db: "Database", key: bytes) -> bool:
    """Check the key against the logs' keyed hashes, since that release had no `key.check`."""
    return any(
        keyed_hash(key, f"log {tuple(head[:length])}") == log
        for log, head in _log_starts(db)
        for length in range(1, len(head) + 1)
    )


def _log_starts(db: "Database") -> Iterator[tuple[str, list[int]]]:
    for commit in db.commits("ingest"):
        heads = db.read(commit, CHECKPOINTS).filter(kind="head").sort("position")
        yield from heads.group_by("log").agg("digest").iter_rows()


def _predates_first_ingest(db: "Database", path: Path) -> bool:
    """Whether the key is older than the first ingest, for when no log file can confirm it."""
    first = (db.path(commit) / LOG_READS.file_name for commit in db.commits("ingest")[:1])
    return all(path.stat().st_mtime <= file.stat().st_mtime for file in first)


def _refusal(cause: str, check_path: Path) -> StoreError:
    return StoreError(
        cause,
        f"Restore it from a backup. With none, make {check_path} an empty file to go on with "
        "another key: `forget --user` will then miss what was ingested before, and a log that is "
        "read again will count twice and bring back what was erased from it.",
    )
