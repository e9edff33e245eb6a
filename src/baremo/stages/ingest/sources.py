"""From what the user named (files, folders, globs, `-`, URLs) to streams of bytes."""

import glob
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from baremo.config.environment import resolve
from baremo.config.project import Project
from baremo.domain.errors import InputError
from baremo.stages.ingest.faults import Unreadable
from baremo.stages.ingest.limits import MEGABYTE

STANDARD_INPUT = "-"
_LOG_SUFFIXES = {".jsonl", ".ndjson", ".json", ".log", ".csv", ".tsv", ".parquet", ".xlsx", ".gz"}


@dataclass(frozen=True)
class LogSource:
    """A file, a URL or standard input."""

    address: str
    path: Path | None = None
    # A file that a folder or a glob turned up may be no log at all.
    named: bool = True
    token: str | None = None
    retries: int = 0

    @property
    def is_file(self) -> bool:
        """Whether it can be read again, by any process."""
        return self.path is not None and self.path.is_file()

    @property
    def is_pipe(self) -> bool:
        return not self.is_file and not is_url(self.address)

    @property
    def identity(self) -> bytes:
        return self.address.encode(errors="backslashreplace")

    @property
    def name(self) -> str:
        if self.address == STANDARD_INPUT:
            return "standard input"
        if self.path is None:
            url = urlsplit(self.address)
            return f"{url.scheme}://{url.netloc.rpartition('@')[2]}/…"
        here = Path.cwd()
        return str(self.path.relative_to(here) if self.path.is_relative_to(here) else self.path)

    def chunks(self) -> Iterator[bytes]:
        try:
            if self.path is not None:
                with self.path.open("rb") as file:
                    yield from iter(lambda: file.read(MEGABYTE), b"")
            elif self.address == STANDARD_INPUT:
                yield from iter(lambda: sys.stdin.buffer.read(MEGABYTE), b"")
            else:
                yield from self._downloaded()
        except OSError as error:
            raise Unreadable(
                f"cannot be read: {error.strerror}.", "Check its path and its permissions."
            ) from None

    def _downloaded(self) -> Iterator[bytes]:
        from baremo.stages.ingest.download import resumed_download

        headers = {}
        if self.token:
            token = resolve(self.token)
            headers["Authorization"] = token if " " in token else f"Bearer {token}"
        return resumed_download(self.address, headers, self.retries)


def is_url(written: str) -> bool:
    return written.lower().startswith(("http://", "https://"))


def sources_at(project: Project, written: str, base: Path) -> list[LogSource]:
    """A path that leads nowhere is a source too, which fails when it is read."""
    if written == STANDARD_INPUT or is_url(written):
        token, retries = project.config.ingest.token, project.config.retries
        return [LogSource(_checked(written), token=token, retries=retries)]
    return _files(base, Path(written).expanduser(), project.store_folder)


def _checked(address: str) -> str:
    try:
        urlsplit(address)
    except ValueError:
        raise InputError("A log's URL is not well formed.", "Check its host.") from None
    return address


def _files(base: Path, written: Path, store_folder: Path) -> list[LogSource]:
    path = base / written
    if path.is_dir():
        matches = _logs_under(path)
    elif not path.exists() and glob.has_magic(str(written)):
        names = glob.glob(str(written), root_dir=base, recursive=True)  # noqa: PTH207
        found = [base / name for name in names]
        matches = [
            log for each in found for log in (_logs_under(each) if each.is_dir() else [each])
        ]
    else:
        path = path.resolve() if path.is_file() else path.parent.resolve() / path.name
        return [LogSource(str(path), path)]
    files = sorted({match.resolve() for match in matches if match.is_file()})
    return [
        LogSource(str(file), file, named=False)
        for file in files
        if not file.is_relative_to(store_folder)
    ]


def _logs_under(folder: Path) -> list[Path]:
    """By any of its suffixes, so that app.jsonl.1 and app.log-20260131 are found."""
    return [
        path
        for path in folder.rglob("*")
        if any(suffix.lower().partition("-")[0] in _LOG_SUFFIXES for suffix in path.suffixes)
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
