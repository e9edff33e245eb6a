"""The placeholders, such as {input}, that a target's request may hold."""

import difflib
import re
from collections.abc import Iterator
from typing import Any

NAMES = ("input", "messages", "session_id", "token")
PLACEHOLDER = re.compile(rf"(?<!\$)\{{({'|'.join(NAMES)}|vars\.[^{{}}]+)\}}")
_DOUBLED = re.compile(rf"\{{\{{ *({'|'.join(NAMES)}|prompt|vars\.[^{{}}]+) *\}}\}}")
_IN_BRACES = re.compile(r"(?<!\$)\{ *([\w.]+) *\}")


def placeholders_in(template: Any) -> set[str]:
    return {name for text in texts_in(template) for name in PLACEHOLDER.findall(text)}


def texts_in(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list | tuple):
        for inner in template.values() if isinstance(template, dict) else template:
            yield from texts_in(inner)


def refuse_misspelt(template: Any) -> None:
    """A misspelt placeholder would be sent as it is, and the target would never see the case."""
    for text in texts_in(template):
        if doubled := _DOUBLED.search(text):
            meant = doubled[1].replace("prompt", "input")
            raise ValueError(f"placeholders take single braces: write {{{meant}}}")
        for name in _IN_BRACES.findall(PLACEHOLDER.sub("", text)):
            near = difflib.get_close_matches(name.lower(), NAMES, n=1, cutoff=0.75)
            if name.startswith(("var.", "vars.")):
                near = ["vars." + name.partition(".")[2]]
            if near:
                raise ValueError(f"{{{name}}} is not a placeholder; write {{{near[0]}}}")
