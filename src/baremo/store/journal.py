"""A running eval's answers and scores, saved as they arrive so that it can be resumed.

The first line is the header. Each other line is a masked answer, and replaces any earlier line
for the same case and repeat. The process that writes a journal holds its lock.
"""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from baremo.domain.answers import ScoredAnswer
from baremo.domain.errors import StoreError
from baremo.domain.files import replace_synced
from baremo.domain.run_json import parse_as, to_json
from baremo.store.database import Database
from baremo.store.disk import writing
from baremo.store.runs import RunRepository

_SYNC_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Header:
    """A journal's first line: the run, its selection, and hashes of what it was made with.

    `completes` is a stored run whose missing scores this one would fill. `number` orders the
    journals, which a clock cannot be trusted to do.
    """

    run_id: str
    started_at: datetime
    target: str
    set: str
    judge: str
    cases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    repeats: int | None = None
    privacy: str = ""
    baseline: str | None = None
    completes: str | None = None
    accepts_set_change: bool = False
    number: int = 0
    code: str | None = None
    variant: str | None = None
    # The names of all the variants, if the run is part of an experiment.
    experiment: tuple[str, ...] = ()


class Journal:
    """One run's journal. Added answers reach the disk within half a second, or on `sync`."""

    def __init__(self, db: Database, run_id: str) -> None:
        from filelock import FileLock  # slow to import, and most commands open no journal

        self._db = db
        self._path = db.journals_folder / f"{run_id}.jsonl"
        self._lock = FileLock(self._path.with_suffix(".lock"), timeout=0, thread_local=False)
        self._waiting: dict[tuple[str, int], ScoredAnswer] = {}
        self._adding = threading.Lock()
        self._syncing = threading.Lock()
        self._closed = threading.Event()
        self._fault: StoreError | None = None

    def claim(self) -> bool:
        """Take the journal's lock. Returns False if a live process holds it."""
        with writing(self._db.folder):
            try:
                self._lock.acquire()
            except TimeoutError:
                return False
        return True

    def read(self) -> tuple[Header, list[ScoredAnswer]]:
        with writing(self._db.folder):
            first, *lines = self._path.read_bytes().split(b"\n")
        latest = {}
        for line in lines:
            with suppress(ValueError):  # a line cut short by a crash; its work is done again
                scored = parse_as(ScoredAnswer, line)
                latest[scored.case_id, scored.repeat] = scored
        try:
            return parse_as(Header, first), list(latest.values())
        except ValueError:
            raise StoreError(f"{self._path} is damaged.", "Run without --resume.") from None

    def begin(self, header: Header, kept: list[ScoredAnswer]) -> None:
        """Write the header and the answers kept from an earlier try, and start syncing."""
        self._db.create()
        if not self._lock.is_locked:
            self.claim()
        with writing(self._db.folder):
            replace_synced(self._path, b"".join(to_json(line) + b"\n" for line in (header, *kept)))
        threading.Thread(target=self._sync_until_closed, daemon=True).start()

    def add(self, scored: ScoredAnswer) -> None:
        if self._fault:
            raise self._fault
        with self._adding:
            self._waiting[scored.case_id, scored.repeat] = scored

    def sync(self) -> None:
        with self._syncing:
            with self._adding:
                waiting, self._waiting = self._waiting, {}
            if waiting:
                with writing(self._db.folder), self._path.open("ab") as file:
                    file.write(b"".join(to_json(scored) + b"\n" for scored in waiting.values()))
                    file.flush()
                    os.fsync(file.fileno())

    def discard(self) -> None:
        """Delete the journal, once its run is stored or given up."""
        self._closed.set()
        with self._syncing:
            self._waiting = {}
            self._path.unlink(missing_ok=True)
        self.close()
        with suppress(OSError):
            self._path.with_suffix(".lock").unlink()

    def close(self) -> None:
        self._closed.set()
        with suppress(StoreError):  # the fault that ended the run is the one to report
            self.sync()
        self._lock.release()

    def _sync_until_closed(self) -> None:
        try:
            while not self._closed.wait(_SYNC_SECONDS):
                self.sync()
        except StoreError as fault:
            self._fault = fault


class JournalRepository:
    """The journals of the runs that have not finished."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def open(self, run_id: str) -> Journal:
        return Journal(self._db, run_id)

    def unfinished(self, variant: str | None = None, *, in_experiment: bool = False) -> list[str]:
        """The ids of the runs of the target, or of that variant, that have a journal.

        Oldest first. An experiment's runs are kept apart, since they are resumed together.
        """
        return [
            header.run_id
            for header in self._headers()
            if (header.variant, bool(header.experiment)) == (variant, in_experiment)
        ]

    def of_experiments(self) -> list[Header]:
        return [header for header in self._headers() if header.experiment]

    def next_number(self) -> int:
        return 1 + max((header.number for header in self._headers()), default=0)

    def claim_unfinished(
        self, variant: str | None = None, *, in_experiment: bool = False
    ) -> Journal | None:
        """Claim the journal of the newest such run that has no verdict and no live process."""
        unfinished = partial(self.unfinished, variant, in_experiment=in_experiment)
        for run_id in reversed(unfinished()):
            if (journal := self.open(run_id)).claim():
                if run_id in unfinished() and not RunRepository(self._db).commits_of(run_id):
                    return journal
                journal.discard()
        return None

    def discard_unfinished(self, ids: Iterable[str]) -> None:
        """Delete these journals, except those that a live process holds."""
        for run_id in ids:
            if (journal := self.open(run_id)).claim():
                journal.discard()

    def _headers(self) -> list[Header]:
        headers = map(_header, self._db.journals_folder.glob("*.jsonl"))
        return sorted(headers, key=lambda header: (header.number, header.run_id))


def _header(path: Path) -> Header:
    try:
        with path.open("rb") as file:
            return replace(parse_as(Header, file.readline()), run_id=path.stem)
    except (OSError, ValueError):  # the damage is reported if the run is resumed
        return Header(path.stem, datetime.now(UTC), "", "", "")
