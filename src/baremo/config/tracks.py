from typing import Annotated

from pydantic import AfterValidator

from baremo.config.section import Section, Texts


def _not_blank(value: str | tuple[str, ...]) -> str | tuple[str, ...]:
    if not "".join(value).strip():
        raise ValueError("it must not be empty")
    return value


def _none_blank(paths: tuple[str, ...]) -> tuple[str, ...]:
    if not all(path.strip() for path in paths):
        raise ValueError("a path must not be empty")
    return paths


def _web_address(url: str) -> str:
    if not url.startswith(("http://", "https://", "${")):
        raise ValueError("it must start with http:// or https://")
    return url


Paths = Annotated[Texts, AfterValidator(_none_blank)]


class TracksConfig(Section):
    """What can change in the target. Paths are files, folders or globs in the project."""

    prompt: Paths = ()
    model: str | None = None
    documents: Paths = ()
    tools: Paths = ()
    version_url: Annotated[str, AfterValidator(_web_address)] | None = None
    version_command: Annotated[str | tuple[str, ...], AfterValidator(_not_blank)] | None = None
