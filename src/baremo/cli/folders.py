"""The folder of a command that makes a project."""

import os
import shlex
import subprocess
from pathlib import Path

from baremo.cli.options import Options
from baremo.domain.errors import ConfigError


def named_folder(folder: Path | None, options: Options) -> Path | None:
    if folder and options.project:
        raise ConfigError("Both DIR and --project name the folder.", "Give only one of them.")
    return folder or options.project


def as_typed(folder: Path) -> str:
    """As a user would write it after `cd`, from here."""
    here = Path.cwd().resolve()
    path = str(folder.relative_to(here) if folder.is_relative_to(here) else folder)
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)
