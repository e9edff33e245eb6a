"""Which files a project tracks."""

import glob
from collections.abc import Iterator
from pathlib import Path

from baremo.config.environment import resolve
from baremo.config.project import Project
from baremo.config.tracks import TracksConfig

_CLUTTER = frozenset({".git", ".baremo", "__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"})


def tracks_of(project: Project) -> TracksConfig:
    """Those in the config, and a chat target's own prompt, tools and model."""
    target = project.config.target
    if target is None:
        return TracksConfig()
    tracks = target.tracks
    if target.kind != "chat":
        return tracks
    return tracks.model_copy(
        update={
            "prompt": (*tracks.prompt, *filter(None, [target.system_prompt])),
            "tools": (*tracks.tools, *filter(None, [target.tools])),
            "model": target.model or tracks.model,
        }
    )


def files_matching(project: Project, pattern: str) -> list[Path]:
    seen = {project.store_folder.resolve()}
    return [file for path in _matches(project, pattern) for file in _under(path, seen)]


def _matches(project: Project, pattern: str) -> list[Path]:
    if (path := project.path(pattern)).exists():
        return [path]
    written = str(Path(resolve(pattern)).expanduser())
    # Path.glob refuses absolute patterns.
    names = glob.glob(written, root_dir=project.root, recursive=True)  # noqa: PTH207
    paths = (project.root / name for name in names if _CLUTTER.isdisjoint(Path(name).parts))
    return [path for path in paths if not path.is_relative_to(project.store_folder)]


def _under(path: Path, seen: set[Path]) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and (real := path.resolve()) not in seen:
        seen.add(real)
        for inner in sorted(path.iterdir()):
            if inner.name not in _CLUTTER and not inner.name.startswith("~$"):
                yield from _under(inner, seen)
