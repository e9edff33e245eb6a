"""The version of a target whose files are elsewhere. Only its hash is kept."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import aclosing

from baremo.config.connection import ConnectionConfig
from baremo.config.environment import resolve
from baremo.config.placeholders import placeholders_in
from baremo.config.project import Project
from baremo.config.target import TargetConfig, TracksConfig
from baremo.domain.errors import ConfigError
from baremo.runtime.blocking import run_sync


def remote_version(project: Project, tracks: TracksConfig) -> str | None:
    said = []
    if tracks.version_url:
        said.append(_not_blank("version_url", _from_url(project, resolve(tracks.version_url))))
    if tracks.version_command:
        said.append(_not_blank("version_command", _from_command(project, tracks.version_command)))
    return hashlib.sha256(b"\0".join(said)).hexdigest()[:16] if said else None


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
        raise _unknown("version_url", fault.cause) from None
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
        raise _unknown("version_command", f"it {fault.cause}") from None


def _not_blank(key: str, version: bytes) -> bytes:
    if not version.strip():
        raise _unknown(key, "it gave nothing")
    return version.strip()


def _unknown(key: str, cause: str) -> ConfigError:
    return ConfigError(
        f"Cannot learn the target's version from {key}: {cause}.",
        f"Check that the target is up, and {key} in [target.tracks].",
    )
