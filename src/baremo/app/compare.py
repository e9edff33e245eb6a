from itertools import islice
from pathlib import Path

from baremo.config.project import Project
from baremo.domain.comparisons import Comparison
from baremo.domain.errors import InputError
from baremo.domain.progress import stage
from baremo.domain.runs import Run
from baremo.domain.text import counted
from baremo.history import compare as comparing
from baremo.history.run_files import read_run_file
from baremo.store.store import Store


def compare(project: Project, *, before: str | None = None, after: str | None = None) -> Comparison:
    """The latest whole runs stand in for those that are not named."""
    names = [name for name in (before, after) if name is not None]
    names += _latest_whole(project, 2 - len(names))
    old, new = stage("load the runs", lambda: [load_named(project, name) for name in names])
    return stage("compare", lambda: comparing.compare(old, new))


def load_named(project: Project, name: str) -> Run:
    """The run in a `--json` file, or the stored one with this id, or the start or end of it."""
    path = Path(name).expanduser()
    if path.suffix or len(path.parts) > 1 or path.is_file():
        return read_run_file(path)
    return Store(project.store_folder).runs.load(name)


def _latest_whole(project: Project, count: int) -> list[str]:
    newest = [row["run_id"] for row in islice(Store(project.store_folder).runs.whole(), count)]
    if len(newest) < count:
        raise InputError(
            f"The history has {counted(len(newest), 'whole run')}, too few to compare.",
            "`baremo run` makes one; or name two runs, or two files from `baremo run --json`.",
        )
    return newest[::-1]
