"""The kinds of option that commands share, and the two options that every command takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Flag = Annotated[bool, Parameter(negative="", show_default=False)]
Several = Annotated[tuple[str, ...], Parameter(negative="", show_default=False, json_list=False)]
# It may well begin with a dash: a list in an answer, a comment in SQL, or - for standard input.
Text = Annotated[str, Parameter(allow_leading_hyphen=True, metavar="TEXT")]
RunName = Annotated[str, Parameter(metavar="RUN")]
Name = Annotated[str, Parameter(metavar="NAME")]
File = Annotated[Path, Parameter(metavar="FILE")]
Count = Annotated[int, Parameter(metavar="N")]
HowMany = Annotated[Count, Parameter(name="-n")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Options:
    """What every command takes.

    Parameters
    ----------
    project
        The project's folder. By default, the nearest one from here upward.
    json
        Print one JSON document, and nothing else, on standard output.
    """

    project: Annotated[Path | None, Parameter(metavar="DIR")] = None
    json: Flag = False


DEFAULTS = Options()
