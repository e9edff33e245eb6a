from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Flag = Annotated[bool, Parameter(negative="", show_default=False)]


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

    project: Path | None = None
    json: Flag = False


DEFAULTS = Options()
