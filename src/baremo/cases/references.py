"""Follows promptfoo's `file://` references, which may name only the project's data files."""

import glob
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from baremo.cases.files import shown_path
from baremo.domain.errors import InputError
from baremo.domain.progress import notice
from baremo.formats.conflicts import refuse_conflict
from baremo.formats.read import SUFFIXES, read_documents
from baremo.formats.text import read_text

SCHEME = "file://"
_READABLE = (*SUFFIXES, ".txt", ".md", ".html", ".xml", ".sql")


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(SCHEME)


@dataclass
class References:
    """Reads the files that are referred to, and remembers them for the whole set.

    The `followed` files are not case files by themselves. `as_tests` are those among them that
    were read for tests, and `globs` are the patterns that found those.
    """

    root: Path
    followed: set[Path] = field(default_factory=set)
    as_tests: set[Path] = field(default_factory=set)
    globs: list[Path] = field(default_factory=list)
    _texts: dict[Path, str] = field(default_factory=dict)

    def files(self, place: str, folder: Path, reference: str) -> list[Path]:
        """The files that a reference names; none, with a notice, if it cannot be followed."""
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

    def tests(self, place: str, folder: Path, reference: str) -> list[Path]:
        """The files of tests that a reference names; none if they come from code or a service."""
        name = reference.removeprefix(SCHEME)
        is_data = "://" not in name and Path(name).suffix.lower() in SUFFIXES
        if is_data and not self._existing(folder, name):
            raise InputError(
                f"{place}: {SCHEME}{name[:100]} is missing, or is not a file of the project.",
                "Mend the path, which starts from this file's folder.",
            )
        if is_data:
            self.globs.append((folder / name).resolve())
        paths = self.files(place, folder, reference)
        self.as_tests.update(paths)
        return paths

    def exists(self, folder: Path, reference: str) -> bool:
        """Whether the reference can be followed."""
        paths = self._existing(folder, reference.removeprefix(SCHEME))
        return bool(paths) and all(path.suffix.lower() in _READABLE for path in paths)

    def text(self, path: Path) -> str:
        if path not in self._texts:
            where = shown_path(path, self.root)
            text = read_text(path, where)
            refuse_conflict(text, where, needs_both_markers=True)
            self._texts[path] = text.strip()
        return self._texts[path]

    def data(self, path: Path) -> Any:
        where = shown_path(path, self.root)
        documents = read_documents(path, where)
        if len(documents) != 1:
            raise InputError(
                f"{where} is read as one value, but holds {len(documents)}.", "Make it one."
            )
        return documents[0][1]

    def _existing(self, folder: Path, name: str) -> list[Path]:
        try:
            # Where the name points is settled first, so that no folder outside is searched.
            pattern = (folder / name).resolve().relative_to(self.root)
            found = sorted(glob.glob(str(pattern), root_dir=self.root, recursive=True))  # noqa: PTH207
            paths = [(self.root / match).resolve() for match in found]
            return [path for path in paths if path.is_file() and self._is_visible(path)]
        except (OSError, ValueError, RuntimeError):
            return []

    def _is_visible(self, path: Path) -> bool:
        return not any(part.startswith(".") for part in path.relative_to(self.root).parts)
