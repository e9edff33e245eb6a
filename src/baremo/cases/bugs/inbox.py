"""The folder that bugs are dropped in. Its files are raw, so they are only ever read."""

import time
from dataclasses import dataclass
from pathlib import Path

from baremo.cases.files import files_in
from baremo.config.project import Project
from baremo.formats.text import read_bytes
from baremo.store.cases import InboxRepository

_SETTLING_SECONDS = 1.0


@dataclass(frozen=True)
class Inbox:
    project: Project
    record: InboxRepository

    def files(self) -> list[Path]:
        """Those that nothing is still writing; the rest wait for the next look."""
        folder = self.project.path(self.project.config.bug_inbox)
        changed = {path: _changed_at(path) for path in files_in(folder)} if folder.is_dir() else {}
        age = time.time() - max(changed.values(), default=0)
        time.sleep(min(max(_SETTLING_SECONDS - age, 0), _SETTLING_SECONDS))
        return [path for path, when in changed.items() if when and when == _changed_at(path)]

    def key(self, path: Path, where: str) -> str:
        """Of the content, so a renamed file is the same and a grown one is not."""
        return self.record.key_of(read_bytes(path, where))

    def done(self) -> set[str]:
        return self.record.done()

    def mark_done(self, key: str) -> None:
        self.record.mark_done(key)


def _changed_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0
