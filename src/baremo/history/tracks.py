"""Fingerprints of what can change in the target: its files, its model and its version."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

from baremo.config.connection import ConnectionConfig
from baremo.config.environment import REFERENCE, is_a_setting, resolve
from baremo.config.placeholders import placeholders_in
from baremo.config.project import Project, files_matching, tracks_of
from baremo.config.target import TargetConfig, TracksConfig
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.fingerprints import fingerprint
from baremo.domain.runs import Fingerprints
from baremo.formats.text import read_text
from baremo.history.prompts import masked_prompt
from baremo.privacy.anonymizer import Anonymizer
from baremo.runtime.blocking import run_sync

_LONGEST_PROMPT_KEPT = 200_000


def tracked(project: Project, anonymizer: Anonymizer) -> Fingerprints:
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
        version=_remote_version(project, tracks),
        model=_model(tracks.model) if tracks.model else None,
        files=hashes,
        prompt_texts={
            name: text
            for name, path in found.get("prompt", {}).items()
            if (text := _prompt_text(path)) is not None
        },
    )
    return masked_tracks(unmasked, anonymizer)


def masked_tracks(tracks: Fingerprints, anonymizer: Anonymizer) -> Fingerprints:
    """The prompts' texts, and the files' names, which may hold a customer's id."""
    return replace(
        tracks,
        files={kind: _with_masked_names(of, anonymizer) for kind, of in tracks.files.items()},
        prompt_texts={
            anonymizer.mask_identifiers(name): masked_prompt(anonymizer, name, text)
            for name, text in tracks.prompt_texts.items()
        },
    )


def tracked_files(project: Project, kind: str) -> list[Path]:
    """`kind` is prompt, documents or tools."""
    return list(_files(project, kind, getattr(tracks_of(project), kind)).values())


def file_hashes(project: Project, anonymizer: Anonymizer, files: Iterable[Path]) -> dict[str, str]:
    """Each file's hash, by its masked path in the project."""
    hashes = {_name(file, project.root): _hash(file) for file in files}
    return _with_masked_names(dict(sorted(hashes.items())), anonymizer)


def _model(written: str) -> str:
    """A variable may hold a secret, and then a hash stands for its value."""
    named = resolve(written)
    if all(is_a_setting(name) for name in REFERENCE.findall(written)):
        return named
    return f"{written} ({fingerprint(named)[:8]})"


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


def _with_masked_names(hashes: dict[str, str], anonymizer: Anonymizer) -> dict[str, str]:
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


def _remote_version(project: Project, tracks: TracksConfig) -> str | None:
    """A hash of the version that a target reports, for one whose files are elsewhere."""
    versions = []
    if tracks.version_url:
        versions.append(_not_blank("version_url", _from_url(project, resolve(tracks.version_url))))
    if tracks.version_command:
        versions.append(
            _not_blank("version_command", _from_command(project, tracks.version_command))
        )
    return hashlib.sha256(b"\0".join(versions)).hexdigest()[:16] if versions else None


def _from_url(project: Project, url: str) -> bytes:
    from baremo.net.client import send_now
    from baremo.net.errors import TransportFault

    target = project.config.target
    connection = target.located(project.path) if isinstance(target, ConnectionConfig) else None
    try:
        reply = send_now(
            "GET",
            url,
            headers=_credentials(target, url),
            timeout=project.config.timeout,
            connection=connection,
        ).raise_for_status()
    except TransportFault as fault:
        # It stays the error's context, where a flow looks to see whether to retry the stage.
        raise _version_error("version_url", fault.cause) from None
    return reply.content


def _credentials(target: TargetConfig | None, url: str) -> dict[str, str]:
    """The target's headers, if the URL is on its server, but for those that a case fills in."""
    if target is None or target.kind != "http" or _server(resolve(target.url)) != _server(url):
        return {}
    fixed = {name: value for name, value in target.headers.items() if not placeholders_in(value)}
    return {name: resolve(value) for name, value in fixed.items()}


def _server(url: str) -> list[str]:
    return re.split("[/?#]", url.lower())[:3]


def _from_command(project: Project, command: Sequence[str]) -> bytes:
    from baremo.runtime.processes import Processes, ProcessFault, program_words

    words = program_words(command, project.root, "target.tracks.version_command")

    async def run() -> bytes:
        async with aclosing(Processes(project.root)) as processes:
            return (await processes.run(words, b"", project.config.timeout, {})).content

    try:
        return run_sync(run()).replace(b"\r\n", b"\n")
    except ProcessFault as fault:
        raise _version_error("version_command", f"it {fault.cause}") from None


def _not_blank(key: str, version: bytes) -> bytes:
    if not version.strip():
        raise _version_error(key, "it gave nothing")
    return version.strip()


def _version_error(key: str, cause: str) -> ConfigError:
    return ConfigError(
        f"Cannot learn the target's version from {key}: {cause}.",
        f"Check that the target is up, and {key} in [target.tracks].",
    )
