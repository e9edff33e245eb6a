"""The marks of a merge that nobody finished, among which both sides would be read as rows."""

import re

from baremo.domain.errors import InputError

MARK = re.compile(r"(?:<{7,}|>{7,}|\|{7,})(?: .*)?|={7}")
_START = re.compile(r"^<{7,}(?: |$)", re.MULTILINE)
_END = re.compile(r"^>{7,}(?: |$)", re.MULTILINE)
_QUOTED_START = re.compile(r"(?<=\n)'*<{7}")
_ESCAPED_START = re.compile(r"(?<=\n)'('*<{7})")


def conflict(place: str) -> InputError:
    return InputError(
        f"{place}: there is an unresolved merge conflict.",
        "Keep the lines that are right, and delete the <<<<<<<, ======= and >>>>>>> lines.",
    )


def refuse_conflict(text: str, where: str, *, has_free_lines: bool) -> None:
    """Where a line may be anything, as in a cell of several lines, one mark alone is only text."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return
    start = _START.search(text)
    end = _END.search(text, start.end() if start else 0)
    if (mark := start or end) and ((start and end) or not has_free_lines):
        line = text.count("\n", 0, mark.start()) + 1
        raise conflict(f"{where}, line {line}")


def with_marks_escaped(cell: str) -> str:
    """A text about a conflict, with an apostrophe that keeps it from being taken for one."""
    return _QUOTED_START.sub(r"'\g<0>", cell)


def with_marks_unescaped(cell: str) -> str:
    return _ESCAPED_START.sub(r"\1", cell) if "'<" in cell else cell
