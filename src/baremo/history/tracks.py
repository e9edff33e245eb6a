"""Fingerprints of what can change in the target, taken at every run."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from baremo.config.environment import resolve
from baremo.config.project import Project, files_matching, tracks_of
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.fingerprints import fingerprint
from baremo.domain.runs import Fingerprints
from baremo.formats.text import read_text
from baremo.history.prompts import masked_prompt
from baremo.history.remote_version import remote_version

if TYPE_CHECKING:
    from baremo.privacy.anonymizer import Anonymizer

_LONGEST_PROMPT_KEPT = 200_000


def tracked(project: Project, anonymizer: "Anonymizer") -> Fingerprints:
    """Files are hashed whole and unmasked, so that a changed phone number is a change too."""
    tracks = tracks_of(project)
    written = {"prompt": tracks.prompt, "documents": tracks.documents, "tools": tracks.tools}
    found = {kind: _files(project, kind, paths) for kind, paths in written.items() if paths}
    hashes = {
        kind: {name: _hash(path) for name, path in files.items()} for kind, files in found.items()
    }
    whole = {kind: fingerprint(files) for kind, files in hashes.items()}
    unmasked = Fingerprints(
        prompt=whole.get("prompt"),
        documents=whole.get("documents"),
        tools=whole.get("tools"),
        version=remote_version(project, tracks),
        model=_model(tracks.model) if tracks.model else None,
        files=hashes,
        prompt_texts={
            name: text
            for name, path in found.get("prompt", {}).items()
            if (text := _prompt_text(path)) is not None
        },
    )
    return masked_tracks(unmasked, anonymizer)


def masked_tracks(tracks: Fingerprints, anonymizer: "Anonymizer") -> Fingerprints:
    """The prompts' texts, and the files' names, which may hold a customer's id."""
    return replace(
        tracks,
        files={kind: _under_masked_names(of, anonymizer) for kind, of in tracks.files.items()},
        prompt_texts={
            anonymizer.mask_identifiers(name): masked_prompt(anonymizer, name, text)
            for name, text in tracks.prompt_texts.items()
        },
    )


def tracked_files(project: Project, kind: str) -> list[Path]:
    """`kind` is prompt, documents or tools."""
    return list(_files(project, kind, getattr(tracks_of(project), kind)).values())


def _model(written: str) -> str:
    """What comes from the environment is never stored, so a hash stands for it."""
    named = resolve(written)
    return written if named == written else f"{written} ({fingerprint(named)[:8]})"


def _files(project: Project, kind: str, patterns: Iterable[str]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for pattern in patterns:
        try:
            matched = files_matching(project, pattern)
        except OSError as error:
            raise _unreadable(error) from None
        if not matched:
            raise ConfigError(
                f"The tracked {kind} path '{pattern}' matches no file in {project.root}.",
                "Correct it in baremo.toml: a change there would go unseen.",
            )
        files |= {_name(file, project.root): file for file in matched}
    return dict(sorted(files.items()))


def _name(file: Path, root: Path) -> str:
    try:
        return Path(os.path.relpath(file, root)).as_posix()
    except ValueError:  # another Windows drive
        return file.as_posix()


def _hash(path: Path) -> str:
    """A text's line ends do not count: git changes them between Windows and a CI runner."""
    try:
        with path.open("rb") as file:
            is_text = b"\0" not in file.read(8_192)
            file.seek(0)
            if not is_text:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
            digest = hashlib.sha256()
            while block := file.read(2**20) + file.readline():
                digest.update(block.replace(b"\r\n", b"\n"))
            return digest.hexdigest()[:16]
    except OSError as error:
        raise _unreadable(error) from None


def _under_masked_names(hashes: dict[str, str], anonymizer: "Anonymizer") -> dict[str, str]:
    masked: dict[str, str] = {}
    for name, value in hashes.items():
        shown = anonymizer.mask_identifiers(name)
        masked[shown] = fingerprint([masked[shown], value]) if shown in masked else value
    return masked


def _prompt_text(path: Path) -> str | None:
    """None for a file that would make no readable diff."""
    if path.stat().st_size > _LONGEST_PROMPT_KEPT:
        return None
    try:
        text = read_text(path)
    except InputError:
        return None
    return None if "\0" in text else text


def _unreadable(error: OSError) -> ConfigError:
    return ConfigError(
        f"Cannot read the tracked file {error.filename}: {error.strerror}.",
        "Check its owner, or take it out of [target.tracks].",
    )
