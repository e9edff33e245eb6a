"""Finds the set's files, and where a new case goes. No file is skipped without a word."""

import glob
import re
from fnmatch import fnmatch, fnmatchcase
from itertools import count, takewhile
from pathlib import Path

from baremo.config.project import Project
from baremo.config.settings import Config
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.progress import notice
from baremo.formats.read import FORMATS, JSON_LINES, SUFFIXES, YAML
from baremo.formats.write import TABLES

_IGNORED_NAMES = re.compile(
    r"^(\.|~\$|(readme|l[eé]e?me|license|thumbs\.db|desktop\.ini)(\.(md|txt|rst))?$)"
    r"|(~|\.tmp|\.swp|\.pyc|:zone\.identifier)$",
    re.IGNORECASE,
)
# Files that are often kept beside cases, and never hold any.
_OTHER_SUFFIXES = (
    ".md",
    ".py",
    ".js",
    ".ts",
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".pdf",
    ".bak",
    ".orig",
)
_SIMILAR_SUFFIXES: tuple[tuple[str, ...], ...] = (
    YAML,
    (".json",),
    JSON_LINES,
    (".csv", ".tsv"),
    (".xlsx", ".xlsm", ".xls"),
)
_DEFAULT_PATTERNS = Config.model_fields["cases"].default
_WRITABLE = (*YAML, ".json", ".jsonl", *TABLES)


def shown_path(path: Path, root: Path) -> str:
    """The path for a message: relative to the project's folder, if it is inside."""
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)


def is_pattern(written: str) -> bool:
    return any(sign in written for sign in "*?[")


def case_files(project: Project) -> list[Path]:
    """The files that the config's `cases` match, and those in the folders that they match."""
    patterns = project.config.cases
    found: dict[Path, Path] = {}
    for pattern in patterns:
        files = [file for path in _matches(project, pattern) for file in files_in(path)]
        if not files and not _may_start_empty(project, pattern):
            _refuse_missing(project, pattern)
        if not files and len(patterns) > 1:
            notice(f"'cases' in baremo.toml has {pattern}, which matches no file.")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def refuse_missing_folders(project: Project) -> None:
    """A run needs every configured folder, even one that adding a first case would create."""
    for pattern in project.config.cases:
        if project.config.cases != _DEFAULT_PATTERNS and not _matches(project, pattern):
            _refuse_missing(project, pattern)


def _may_start_empty(project: Project, pattern: str) -> bool:
    """Whether it names the folder that baremo makes for the first case that it adds."""
    is_alone = len(project.config.cases) == 1 and (is_pattern(pattern) or not Path(pattern).suffix)
    return is_alone or _fixed_part(pattern) == _fixed_part(_DEFAULT_PATTERNS[0])


def _refuse_missing(project: Project, pattern: str) -> None:
    named = _fixed_part(pattern)
    if project.path(pattern).exists() or project.path(named).exists():
        return
    is_file = not is_pattern(pattern) and Path(pattern).suffix
    raise ConfigError(
        f"'cases' in baremo.toml names {named}, which does not exist.",
        "Mend the path, which starts from the project's folder, or take it out."
        + ("" if is_file else " To have git keep an empty folder, put a .gitkeep file in it."),
    )


def _fixed_part(pattern: str) -> str:
    return Path(*takewhile(lambda part: not is_pattern(part), Path(pattern).parts)).as_posix()


def near_misses(root: Path, pattern: Path) -> list[Path]:
    """The files that a glob such as `*.yaml` misses only by their suffix or their depth."""
    suffix = pattern.suffix.lower()
    if not is_pattern(pattern.name) or suffix not in SUFFIXES:
        return []
    pattern = pattern.relative_to(root) if pattern.is_relative_to(root) else pattern
    if _fixed_part(str(pattern)) == ".":
        # The project's own folder holds labels, settings and reports too.
        folder, suffixes = (
            pattern.parent,
            next(kind for kind in _SIMILAR_SUFFIXES if suffix in kind),
        )
    else:
        folder, suffixes = pattern.parent / "**", (*SUFFIXES, ".xls", ".ods")
    found = glob.glob(str(folder / f"{pattern.stem}.*"), root_dir=root, recursive=True)  # noqa: PTH207
    paths = (root / match for match in sorted(set(found)))
    return [p for p in paths if p.suffix.lower() in suffixes and not _IGNORED_NAMES.search(p.name)]


def skip_other_file(path: Path, where: str) -> None:
    """Refuses a matched file of an unread kind, or only reports it if it cannot hold cases."""
    if path.suffix.lower() not in _OTHER_SUFFIXES:
        raise InputError(
            f"{where} is among the case files, but is not a kind of file that is read.",
            f"Save it as {FORMATS}, move it away, or narrow 'cases' in baremo.toml.",
        )
    notice(f"{where} is not a case file, so it is not read.")


def _matches(project: Project, pattern: str) -> list[Path]:
    literal = project.path(pattern)
    if literal.exists():
        return [literal]
    relative = (
        literal.relative_to(project.root) if literal.is_relative_to(project.root) else literal
    )
    # A case file saved as SET.CSV is found by *.csv on Windows; so must it be on the CI runner.
    any_case = re.sub(
        r"(?<=\.)[A-Za-z]+$",
        lambda suffix: "".join(f"[{letter.lower()}{letter.upper()}]" for letter in suffix[0]),
        str(relative),
    )
    found = glob.glob(any_case, root_dir=project.root, recursive=True)  # noqa: PTH207
    return [project.root / match for match in sorted(found)]


def files_in(path: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """The file itself, or those under a folder, without hidden, temporary and README files."""
    if not path.is_dir():
        is_named_outright = path.name.startswith(".") and not above and path.suffix in SUFFIXES
        return [] if _IGNORED_NAMES.search(path.name) and not is_named_outright else [path]
    if path.name == "__pycache__" or path.resolve() in above:
        return []
    try:
        inside = [inner for inner in sorted(path.iterdir()) if not inner.name.startswith(".")]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check its owner.") from None
    return [file for inner in inside for file in files_in(inner, (*above, path.resolve()))]


def would_match(project: Project, file: Path) -> bool:
    """Whether the config's `cases` find this file, or would once it was written."""
    file = file.resolve()
    for pattern in project.config.cases:
        wanted = project.path(pattern).resolve()
        start = project.root if wanted.is_relative_to(project.root) else Path(wanted.anchor)
        if file.is_relative_to(start) and _fits(
            file.relative_to(start).parts, wanted.relative_to(start).parts
        ):
            return True
    return False


def _fits(parts: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return _fits(parts, pattern[1:]) or _fits(parts[1:], pattern)
    return fnmatch(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])


def file_for(project: Project, case_id: str) -> Path:
    """A path for the case that the config's `cases` will find; under cases/ if possible."""
    stem = re.sub(r"[^\w-]", "_", case_id)
    patterns = sorted(project.config.cases, key=lambda pattern: not pattern.startswith("cases"))
    for pattern in patterns:
        if path := _path_matching(project, pattern, stem):
            return path
    raise ConfigError(
        "'cases' in baremo.toml would not find a new case file, so nothing was added.",
        'Add a folder or a pattern to it, such as "cases/*".',
    )


def new_file_for(project: Project, case_id: str) -> Path:
    """An unused path. A new case gets its own file, so that no user's file is rewritten."""
    paths = (file_for(project, case_id if n == 1 else f"{case_id}-{n}") for n in count(1))
    return next(path for path in paths if not path.exists())


def _path_matching(project: Project, pattern: str, stem: str) -> Path | None:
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
    names = [start, *(start.split(".")[0] + suffix for suffix in _WRITABLE)]
    names = [name for name in names if "*" in written.name and stem in name]
    fitting = (n for n in names if n.endswith(_WRITABLE) and fnmatchcase(n, written.name))
    return next((folder / name for name in fitting), None)
