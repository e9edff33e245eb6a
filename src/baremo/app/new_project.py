"""A new project, from the files that come with baremo."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path, PurePosixPath

from baremo.config.project import CONFIG_FILE
from baremo.domain.errors import ConfigError, InputError


@dataclass(frozen=True, slots=True)
class NewProject:
    """`kept` names the files that were there already, and are as they were."""

    folder: Path
    written: tuple[str, ...]
    kept: tuple[str, ...]


def init(folder: Path) -> NewProject:
    """Write the commented template. No file is overwritten."""
    folder = folder.expanduser().resolve()
    if (folder / CONFIG_FILE).exists():
        raise ConfigError(
            f"{folder} is already a project, so nothing was written.",
            f"Edit its {CONFIG_FILE}, or name another folder: `baremo init DIR`.",
        )
    return write_bundled("template", folder)


def write_bundled(name: str, folder: Path) -> NewProject:
    """Copy a bundled project. The config goes last, so that a half-made one is no project."""
    files = dict(_files(resources.files("baremo.data") / name, PurePosixPath()))
    order = sorted(files, key=lambda file: (file == CONFIG_FILE, file))
    written = tuple(file for file in order if _create(folder / file, files[file]))
    return NewProject(folder, written, tuple(file for file in order if file not in written))


def _files(source: Traversable, within: PurePosixPath) -> Iterator[tuple[str, bytes]]:
    for entry in source.iterdir():
        if entry.is_file():
            # Under its real name, it would apply to baremo's own repository.
            name = ".gitignore" if entry.name == "gitignore" else entry.name
            yield str(within / name), entry.read_bytes()
        elif entry.name != "__pycache__":
            yield from _files(entry, within / entry.name)


def _create(path: Path, content: bytes) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() or path.is_symlink():
            return False
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        in_the_way = isinstance(error, FileExistsError | NotADirectoryError)
        cause = "a file stands where a folder is needed" if in_the_way else error.strerror
        raise InputError(f"Cannot write {path}: {cause}.", "Name another folder.") from None
    return True
