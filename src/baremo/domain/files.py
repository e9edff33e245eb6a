import os
import secrets
from pathlib import Path

from baremo.domain.errors import InputError


def replace_file(path: Path, content: str | bytes) -> None:
    """Write a whole file, or leave the old one as it was."""
    aside = path.parent / f".{path.name}.{secrets.token_hex(4)}.tmp"
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(_encoded(content))  # a pipe or a device, which must not be replaced
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with aside.open("wb") as file:
                file.write(_encoded(content))
                file.flush()
                os.fsync(file.fileno())
            aside.replace(path)
        finally:
            aside.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}.",
            "Close it if another program has it open, and check the folder and the free space.",
        ) from None


def _encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
