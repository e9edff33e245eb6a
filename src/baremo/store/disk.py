"""Turns a table into Parquet bytes, and a failed write into an error that the user can act on."""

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


def parquet(frame: "pl.DataFrame") -> bytes:
    # Through memory, so that a full disk is an OSError and not a Polars error quoting cells.
    buffer = BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()
