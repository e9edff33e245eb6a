"""Opens calibration.json, which also says what version of the prompts the judge must keep."""

from typing import Any

import orjson

from baremo.config.project import Project
from baremo.formats.text import decode

FILE = "calibration.json"
FORMAT = 1


class UnreadableRecord(Exception):
    """Its text says why, as a clause that a verdict's reason can hold."""


def read_entries(project: Project) -> dict[str, Any]:
    """Each metric's entry, as it is written."""
    try:
        document = orjson.loads(decode((project.root / FILE).read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError):
        document = None
    if not isinstance(document, dict) or not isinstance(document.get("metrics"), dict):
        raise UnreadableRecord(f"{FILE} is damaged")
    if document.get("format") != FORMAT:
        raise UnreadableRecord(f"{FILE} is in a format that this baremo does not read")
    return dict(document["metrics"])


def readable_entries(project: Project) -> dict[str, Any]:
    try:
        return read_entries(project)
    except UnreadableRecord:
        return {}
