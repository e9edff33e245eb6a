"""Writing that survives a crash or a power cut."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from baremo.domain.errors import StoreError

if TYPE_CHECKING:
    import polars as pl


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Cannot write to the store at {folder}: {error.strerror or type(error).__name__}.",
            "Free some space or mend the folder's permissions. What was stored is intact.",
        ) from None


def write_synced(path: Path, content: bytes, mode: int = 0o666) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def replace_synced(path: Path, content: bytes, mode: int = 0o666) -> None:
    aside = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        write_synced(aside, content, mode)
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)
    sync_folder(path.parent)


def parquet(frame: "pl.DataFrame") -> bytes:
    # Through memory, so that a full disk is an OSError and not a Polars error quoting cells.
    buffer = BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


def sync_folder(folder: Path) -> None:
    if os.name == "nt":  # Windows cannot open a folder
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
