"""Finds the markers of an unfinished git merge, with which both sides would be read as rows."""

import re

from baremo.domain.errors import InputError

MARKER = re.compile(r"(?:<{7,}|>{7,}|\|{7,})(?: .*)?|={7}")
_START = re.compile(r"^<{7,}(?: |$)", re.MULTILINE)
_END = re.compile(r"^>{7,}(?: |$)", re.MULTILINE)
_QUOTED_START = re.compile(r"(?<=\n)'*<{7}")
_ESCAPED_START = re.compile(r"(?<=\n)'('*<{7})")


def conflict_error(place: str) -> InputError:
    return InputError(
        f"{place}: there is an unresolved merge conflict.",
        "Keep the lines that are right, and delete the <<<<<<<, ======= and >>>>>>> lines.",
    )


def refuse_conflict(text: str, where: str, *, needs_both_markers: bool) -> None:
    """In free text and in cells of several lines, one marker alone may be ordinary content."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return
    start = _START.search(text)
    end = _END.search(text, start.end() if start else 0)
    if (marker := start or end) and ((start and end) or not needs_both_markers):
        line = text.count("\n", 0, marker.start()) + 1
        raise conflict_error(f"{where}, line {line}")


def escape_markers(cell: str) -> str:
    """Puts an apostrophe before a marker that is part of a cell's own text."""
    return _QUOTED_START.sub(r"'\g<0>", cell)


def unescape_markers(cell: str) -> str:
    return _ESCAPED_START.sub(r"\1", cell) if "'<" in cell else cell
