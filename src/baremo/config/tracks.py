from typing import Annotated

from pydantic import AfterValidator

from baremo.config.command import Command
from baremo.config.section import Address, Section, Texts


def _none_blank(paths: tuple[str, ...]) -> tuple[str, ...]:
    if not all(path.strip() for path in paths):
        raise ValueError("a path must not be empty")
    return paths


Paths = Annotated[Texts, AfterValidator(_none_blank)]


class TracksConfig(Section):
    """What can change in the target. Paths are files, folders or globs in the project."""

    prompt: Paths = ()
    model: str | None = None
    documents: Paths = ()
    tools: Paths = ()
    version_url: Address | None = None
    version_command: Command | None = None
