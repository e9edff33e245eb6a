"""Writes files so that a crash or a power cut leaves the old content or the new, never a part."""

import os
import secrets
from pathlib import Path

from baremo.domain.errors import InputError


def replace_file(path: Path, content: str | bytes) -> None:
    """Writes a file for the user, creating its folder. A failure is an InputError."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or a device, which must not be replaced
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_synced(path, data)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}.",
            "Close it if another program has it open, and check the folder and the free space.",
        ) from None


def replace_synced(path: Path, content: bytes, mode: int = 0o666) -> None:
    """The atomic write: to a temporary file beside the path, which then takes its name."""
    temporary = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        write_synced(temporary, content, mode)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    sync_folder(path.parent)


def write_synced(path: Path, content: bytes, mode: int = 0o666) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Makes a new or renamed file's name durable."""
    if os.name == "nt":  # Windows cannot open a folder
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
