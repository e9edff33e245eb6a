"""Which file holds a case. baremo changes or deletes only a file that holds that case alone."""

from contextlib import suppress
from pathlib import Path

from baremo.cases.files import case_files
from baremo.cases.reader import CaseFile
from baremo.cases.references import References
from baremo.cases.write import file_for
from baremo.config.project import Project
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError, InputError


def own_file(project: Project, case_id: str) -> Path | None:
    """The file that baremo wrote for the case, unless others have been put in it."""
    with suppress(ConfigError):
        path = file_for(project, case_id)
        if [case.id for case in _cases_in(project, path)] == [case_id]:
            return path
    return None


def file_holding(project: Project, case: Case) -> Path | None:
    for path in case_files(project):
        written = _cases_in(project, path)
        if any(one.id == case.id if one.id else one.input == case.input for one in written):
            return path
    return None


def _cases_in(project: Project, path: Path) -> list[Case]:
    try:
        return [one.case for one in CaseFile(path, References(project.root), judged=True).cases()]
    except InputError:
        return []
