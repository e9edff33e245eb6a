"""Where names were found in the texts of earlier runs: places under keyed hashes, and no text."""

from contextlib import suppress

import orjson

from baremo.domain.files import replace_synced
from baremo.domain.run_json import parse_as
from baremo.store.database import Database

Found = dict[str, list[tuple[int, int]]]


class FoundNames:
    """A cache. If it cannot be read or written, the model reads the texts again."""

    def __init__(self, db: Database) -> None:
        self._path = db.folder / "cache" / "names.json"

    def load(self) -> Found:
        try:
            return parse_as(Found, self._path.read_bytes())
        except (OSError, ValueError):
            return {}

    def save(self, found: Found) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            replace_synced(self._path, orjson.dumps(found))

    def erase(self) -> None:
        """A hash does not say whose text it is of, so any erasure takes them all."""
        for path in self._path.parent.glob(f"*{self._path.name}*"):
            path.unlink(missing_ok=True)
