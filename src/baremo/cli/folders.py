"""Paths on the command line."""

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


def as_typed(path: Path) -> str:
    """As a user would write it in a command, from here."""
    here = Path.cwd().resolve()
    typed = str(path.relative_to(here) if path.is_relative_to(here) else path)
    return subprocess.list2cmdline([typed]) if os.name == "nt" else shlex.quote(typed)
