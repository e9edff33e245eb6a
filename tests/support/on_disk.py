"""Everything that a folder's files say, to search it as a privacy officer would."""

import gzip
import sqlite3
import zipfile
from contextlib import closing

import polars as pl


def files_with(folder, *values, but=()):
    """(file, value) for each value in a file's name, bytes or decoded content, in any case."""
    found = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not name.startswith(tuple(but)):
            content = f"{name}\n{_content(path)}".lower()
            found += [(name, value) for value in values if value.lower() in content]
    return found


def _content(path):
    try:
        raw = path.read_bytes()
    except FileNotFoundError:  # a live server's temporary file
        return ""
    if raw.startswith(b"PAR1"):
        return repr(pl.read_parquet(raw).rows()) + raw.decode("utf-8", "replace")
    if raw.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as book:
            raw = b"".join(map(book.read, book.namelist()))
    elif raw.startswith(b"\x1f\x8b"):
        raw = gzip.decompress(raw)
    elif raw.startswith(b"SQLite format"):
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=30)) as database:
            raw += "\n".join(database.iterdump()).encode()
    return raw.decode("utf-8", "replace")
