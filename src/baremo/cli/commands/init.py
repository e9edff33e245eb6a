from pathlib import Path
from typing import TYPE_CHECKING

from baremo.app.init import Written, init
from baremo.cli.folders import as_typed, named_folder
from baremo.cli.options import DEFAULTS, Options
from baremo.cli.output import say, show

if TYPE_CHECKING:
    from rich.console import Console

_NEXT = (
    "In baremo.toml, point [target] at your bot and choose the [judge].",
    "Put your own questions in cases/first.yaml, or in a spreadsheet in its place.",
    "`baremo check --live` asks your bot one question.",
    "`baremo run` gives the verdict; `baremo label` and `baremo calibrate` make Go possible.",
)


def command(dir: Path | None = None, /, *, options: Options = DEFAULTS) -> None:
    """
    Parameters
    ----------
    dir
        Where. By default, the current folder.
    """
    result = init(named_folder(dir, options) or Path())
    show(options, result, lambda console: _print(console, result))


def _print(console: "Console", result: Written) -> None:
    lines = [f"Wrote {', '.join(result.written)} in {result.folder}."]
    lines += [f"Kept your {name} as it was." for name in result.kept]
    if ".gitignore" in result.kept:
        lines.append("Git ignores the store by itself; keep raw logs and inbox/ out of it too.")
    there = as_typed(result.folder)
    steps = _NEXT if there == "." else (f"cd {there}", *_NEXT)
    lines += ["", "Next:", *(f"  {number}. {step}" for number, step in enumerate(steps, 1))]
    say(console, "\n".join(lines))
