"""promptfoo's `file://` references, which may name only the project's own data files."""

import glob
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from baremo.domain.progress import notice
from baremo.tables.encoding import read_text
from baremo.tables.read import SUFFIXES

SCHEME = "file://"
_READABLE = (*SUFFIXES, ".txt", ".md", ".html", ".xml", ".sql")


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(SCHEME)


@dataclass
class References:
    """`followed` files are not case files by themselves. `as_tests` are those read for tests."""

    root: Path
    followed: set[Path] = field(default_factory=set)
    as_tests: set[Path] = field(default_factory=set)
    _texts: dict[Path, str] = field(default_factory=dict)

    def files(self, place: str, folder: Path, reference: str) -> list[Path]:
        """Empty, with a notice, where the reference cannot be followed."""
        name = reference.removeprefix(SCHEME)
        paths = self._existing(folder, name)
        self.followed.update(paths)
        if not paths:
            problem = "it is missing, or is not a file of the project"
        elif any(path.suffix.lower() not in _READABLE for path in paths):
            problem = "only text and data files are read, and code is never run"
        else:
            return paths
        notice(f"{place}: {SCHEME}{name[:100]} is not read: {problem}.")
        return []

    def text(self, place: str, folder: Path, reference: str) -> str | None:
        paths = self.files(place, folder, reference)
        for path in paths:
            if path not in self._texts:
                self._texts[path] = read_text(path).strip()
        return "\n".join(self._texts[path] for path in paths) if paths else None

    def _existing(self, folder: Path, name: str) -> list[Path]:
        try:
            # Where the name points is settled first, so that no folder outside is searched.
            pattern = (folder / name).resolve().relative_to(self.root)
            found = sorted(glob.glob(str(pattern), root_dir=self.root, recursive=True))  # noqa: PTH207
            paths = [(self.root / match).resolve() for match in found]
            return [path for path in paths if path.is_file() and self._is_open_to_read(path)]
        except (OSError, ValueError, RuntimeError):
            return []

    def _is_open_to_read(self, path: Path) -> bool:
        return not any(part.startswith(".") for part in path.relative_to(self.root).parts)
