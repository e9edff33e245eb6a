"""Cases as files. A new case gets a file of its own, so no file of the user's is rewritten."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path
from typing import Any

import orjson
import yaml

from baremo.cases.cells import texts_of
from baremo.cases.document import case_document
from baremo.cases.fields import OWN_FIELDS
from baremo.cases.files import is_pattern
from baremo.config.project import Project
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.files import replace_file
from baremo.formats.read import FORMATS, JSON_LINES, YAML
from baremo.formats.write import TABLES, write_table

_COLUMNS = ("id", *(name for name in OWN_FIELDS if name != "id"))
_WRITTEN = (*YAML, ".json", ".jsonl", *TABLES)


def file_for(project: Project, case_id: str) -> Path:
    """Where the case is written so that the config's `cases` find it; under cases/ if they can."""
    stem = re.sub(r"[^\w-]", "_", case_id)
    patterns = sorted(project.config.cases, key=lambda pattern: not pattern.startswith("cases"))
    for pattern in patterns:
        if path := _found_by(project, pattern, stem):
            return path
    raise ConfigError(
        "'cases' in baremo.toml would not find a new case file, so nothing was added.",
        'Add a folder or a pattern to it, such as "cases/*".',
    )


def new_file_for(project: Project, case_id: str) -> Path:
    paths = (file_for(project, case_id if n == 1 else f"{case_id}-{n}") for n in count(1))
    return next(path for path in paths if not path.exists())


def write_cases(path: Path, cases: Sequence[Case]) -> None:
    suffix = path.suffix.lower()
    documents = [case_document(case) for case in cases]
    if suffix in TABLES:
        columns = [name for name in _COLUMNS if any(name in document for document in documents)]
        write_table(path, columns or ["id", "input"], map(case_cells, cases))
    elif suffix in YAML:
        replace_file(path, _as_yaml(cases))
    elif suffix in JSON_LINES:
        replace_file(path, b"".join(orjson.dumps(document) + b"\n" for document in documents))
    elif suffix == ".json":
        replace_file(path, orjson.dumps(documents, option=orjson.OPT_INDENT_2) + b"\n")
    else:
        raise InputError(f"Cannot tell the format of {path} by its name.", f"Choose {FORMATS}.")


def case_cells(case: Case) -> dict[str, Any]:
    """The case as a sheet's row. What a cell would change or lose goes in a JSON list."""
    cells = case_document(case)
    if isinstance(case.input, str) and not case.input.strip():
        cells["input"] = [{"role": "user", "content": case.input}]
    for name in ("expected", "criteria", "context"):
        if isinstance(cells.get(name), str) and texts_of(cells[name]) != (cells[name],):
            cells[name] = [cells[name]]
    if case.tags and not any(re.search(r"[,;|\n\[]", tag) for tag in case.tags):
        cells["tags"] = ", ".join(case.tags)
    return cells


def _as_yaml(cases: Sequence[Case]) -> str:
    documents = [case_document(case) for case in cases]
    return yaml.dump(documents, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=10**6)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    is_odd = re.search("[\x85\u2028\u2029]", text)
    style = '"' if is_odd else "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def _found_by(project: Project, pattern: str, stem: str) -> Path | None:
    """A path that the pattern matches, with the stem in place of its file name's first `*`."""
    written = project.path(pattern)
    if written.is_dir() or not (written.suffix or is_pattern(written.name) or written.exists()):
        written /= "*"
    base = project.root if written.is_relative_to(project.root) else Path(written.anchor)
    folders = [part for part in written.parent.relative_to(base).parts if part != "**"]
    folder = base.joinpath(*("added" if part == "*" else part for part in folders))
    if is_pattern(str(folder.relative_to(base))):
        return None
    start = written.name.replace("*", stem, 1).replace("*", "")
    names = [start, *(start.split(".")[0] + suffix for suffix in _WRITTEN)]
    names = [name for name in names if "*" in written.name and stem in name]
    fitting = (n for n in names if n.endswith(_WRITTEN) and fnmatchcase(n, written.name))
    return next((folder / name for name in fitting), None)
