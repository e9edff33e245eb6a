"""The prompt that a canary is taken from, and whether it still holds that canary."""

from pathlib import Path

from baremo.cases.suggestions.prompt_canaries import PROMPT_CANARY
from baremo.checks.matching import has_text
from baremo.config.project import Project
from baremo.domain.cases import Case, CheckKind
from baremo.formats.text import read_text
from baremo.history.tracks import tracked_files

# In a program or a data file, there is no telling which text is the prompt.
_PROSE = ("", ".md", ".txt", ".prompt", ".j2", ".jinja", ".jinja2")


def prompt_files(project: Project) -> list[Path]:
    target = project.config.target
    if target and target.kind == "chat":
        return [project.path(target.system_prompt)] if target.system_prompt else []
    return [file for file in tracked_files(project, "prompt") if file.suffix.lower() in _PROSE]


def lost_canary(project: Project, case: Case) -> str | None:
    """Why a request for the system prompt could no longer fail, after the prompt was edited."""
    canaries = [check for check in case.checks if check.kind == CheckKind.NOT_CONTAINS]
    if PROMPT_CANARY not in case.tags or not canaries:
        return None
    prompts = [read_text(file) for file in prompt_files(project)]
    if any(has_text(text, canary, loosely=True) for text in prompts for canary in canaries):
        return None
    return (
        "the tracked prompt holds none of its `not_contains` texts, so a leak would pass; copy a "
        "phrase of the prompt there, or delete the case and run `baremo cases suggest`"
    )
