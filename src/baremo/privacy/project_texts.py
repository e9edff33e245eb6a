"""What a project's authors wrote: its prompt, tools, cases and documents."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from baremo.config.project import Project, files_matching, tracks_of
from baremo.domain.errors import ConfigError, InputError
from baremo.formats.read import SHEETS, SUFFIXES, read_documents, read_rows
from baremo.formats.text import read_text

_MOST_CHARACTERS = 5_000_000
# A case that baremo wrote is a customer's text, where a missed name would pass for a word.
_WRITTEN_BY_BAREMO = re.compile(r"(?:case|bug)-[a-z]{10}(?:-\d+)?")


def project_texts(project: Project) -> Iterator[str]:
    """A file that cannot be read gives no words: the commands that need it say what is wrong."""
    room = _MOST_CHARACTERS
    for path in dict.fromkeys(_files(project)):
        if room > 0 and not _WRITTEN_BY_BAREMO.fullmatch(path.stem):
            with suppress(InputError):
                text = _text_of(path)[:room]
                room -= len(text)
                yield text


def _files(project: Project) -> Iterator[Path]:
    tracks = tracks_of(project)
    for pattern in (*tracks.prompt, *tracks.tools, *project.config.cases, *tracks.documents):
        with suppress(ConfigError, OSError):
            yield from sorted(files_matching(project, pattern), key=Path.as_posix)


def _text_of(path: Path) -> str:
    if path.suffix.lower() in SHEETS:
        return "\n".join(_lines([row.cells for row in read_rows(path)]))
    if path.suffix.lower() in SUFFIXES:
        return "\n".join(_lines([document for _, document in read_documents(path, path.name)]))
    text = read_text(path)
    return "" if "\0" in text else text


def _lines(value: Any, key: str = "") -> Iterator[str]:
    """A text follows its key, which may say that it is a name."""
    if isinstance(value, str):
        yield f"{key}: {value}" if key else value
    elif isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _lines(inner, str(inner_key))
    elif isinstance(value, list):
        for item in value:
            yield from _lines(item, key)
