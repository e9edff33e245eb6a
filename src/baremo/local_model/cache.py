"""Keeps the converted model in the user's cache folder, and builds it on first use."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson

from baremo.domain.errors import ModelError
from baremo.domain.progress import notice
from baremo.local_model.files import REVISION, TOKENIZER, WEIGHTS, check_folder, fetch

# Goes up whenever a build writes anything different.
_FORMAT = 2
_SIZES = "sizes.json"


def built_model(folder: Path | None) -> Path:
    """The folder of the built model. The first call on a machine fetches and builds it."""
    if folder is not None:
        check_folder(folder)
    built = _cache_folder() / f"model-{REVISION[:12]}-{_FORMAT}"
    if _is_complete(built):
        return built
    try:
        built.parent.mkdir(parents=True, exist_ok=True)
        with _locked(built.with_suffix(".lock")):
            if not _is_complete(built):
                _build(built, folder)
    except OSError as error:
        raise ModelError(
            f"Cannot build the local model in {built.parent}: {error.strerror}.",
            "It takes 800 MB. Free some space, or set XDG_CACHE_HOME to a folder that you can "
            "write to.",
        ) from None
    return built


def _cache_folder() -> Path:
    named = os.environ.get("XDG_CACHE_HOME")
    if not named and sys.platform == "win32":
        named = os.environ.get("LOCALAPPDATA")
    return Path(named or "~/.cache").expanduser().absolute() / "baremo"


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        notice("Waiting for another process that is building the local model.")
        held = lock.acquire()
    with held:
        yield


def _is_complete(built: Path) -> bool:
    try:
        sizes = orjson.loads((built / _SIZES).read_bytes())
        return all((built / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


def _build(built: Path, folder: Path | None) -> None:
    """Build the model. The list of sizes is written last, so a killed build is never used."""
    from baremo.local_model.build import write_model

    tokenizer, weights = fetch(TOKENIZER, folder), fetch(WEIGHTS, folder)
    if built.exists():
        shutil.rmtree(built)
    built.mkdir()
    write_model(weights, tokenizer, built)
    sizes = {path.name: _synced_size(path) for path in built.iterdir()}
    (built / _SIZES).write_bytes(orjson.dumps(sizes))


def _synced_size(path: Path) -> int:
    with path.open("ab") as file:
        os.fsync(file.fileno())
    return path.stat().st_size
