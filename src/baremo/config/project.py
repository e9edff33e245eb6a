"""A project: its folder, its config, and the files that the config names."""

import glob
import os
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from baremo.config.environment import resolve
from baremo.config.mistakes import explain
from baremo.config.settings import Config
from baremo.config.target import TracksConfig
from baremo.config.variants import refuse_only_relabelled
from baremo.domain.errors import ConfigError
from baremo.domain.runs import BASE
from baremo.domain.text import printable
from baremo.formats.text import decode

CONFIG_FILE = "baremo.toml"
_CLUTTER = frozenset({".git", ".baremo", "__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"})


@dataclass(frozen=True)
class Project:
    """With a `variant`, the config's target is that variant."""

    root: Path
    config: Config
    variant: str | None = None

    def as_variant(self, name: str) -> "Project":
        targets = {BASE: self.config.target, **self.config.variants}
        if name not in targets:
            raise ConfigError(
                f"{CONFIG_FILE} has no [variants.{printable(name)}] table.",
                f"Its variants are: {', '.join(self.config.variants) or 'none'}.",
            )
        refuse_only_relabelled(name, self.config.target, targets[name])
        return Project(self.root, self.config.model_copy(update={"target": targets[name]}), name)

    def without_retries(self) -> "Project":
        return replace(self, config=self.config.model_copy(update={"retries": 0}))

    @property
    def name(self) -> str:
        return self.config.name or self.root.name

    @property
    def store_folder(self) -> Path:
        home = os.environ.get("BAREMO_HOME")
        return Path(home).expanduser().resolve() if home else self.root / ".baremo"

    @property
    def model_folder(self) -> Path | None:
        """Where the user keeps the local model's files, if not in the hub's cache."""
        if named := os.environ.get("BAREMO_MODEL_FOLDER"):
            return Path(named).expanduser().resolve()
        return self.path(self.config.model_folder) if self.config.model_folder else None

    def path(self, written: str) -> Path:
        """A path as the config writes it, relative to the project."""
        return self.root / Path(resolve(written)).expanduser()


def load_project(folder: Path | str | None = None) -> Project:
    """The project in `folder`, or else the nearest one from the current folder upward."""
    root = find_root(folder)
    if root is None:
        where = f"in {folder}" if folder else f"in {Path.cwd()} or above it"
        raise ConfigError(
            f"There is no {CONFIG_FILE} {where}.",
            "Name the project's folder with --project, or start one with `baremo init`.",
        )
    return Project(root, _read_config(root / CONFIG_FILE))


def find_root(folder: Path | str | None = None) -> Path | None:
    start = Path(folder or ".").expanduser().resolve()
    if start.name == CONFIG_FILE:
        start = start.parent
    places = [start] if folder else [start, *start.parents]
    return next((place for place in places if (place / CONFIG_FILE).is_file()), None)


def _read_config(path: Path) -> Config:
    try:
        # TOML is UTF-8, so every command is spared the detection that a sheet needs.
        text = decode(path.read_bytes())
        return Config.model_validate(tomllib.loads(text))
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.", "Check its owner.") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(
            f"{path} is not valid TOML: {error}.",
            "Text goes in straight quotes, decimals take a point, and a Windows path takes "
            "'single quotes' or forward slashes. Pasted text may hold a no-break space.",
        ) from None
    except ValidationError as error:
        raise explain(error, path, text) from None


def tracks_of(project: Project) -> TracksConfig:
    """What the project tracks: [target.tracks], and a chat target's prompt, tools and model."""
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
    """The files that a path, a folder or a glob names, without the store or system clutter."""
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
