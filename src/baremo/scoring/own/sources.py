"""Finds the files that the user's functions are made of, for the run's fingerprint."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path


def with_imports(root: Path, loaded: Iterable[str], folders: Iterable[str]) -> set[Path]:
    """The `loaded` files, and those in `folders` that they import, even inside a function."""
    places = [root / folder for folder in folders]
    waiting = [root / file for file in loaded]
    found: set[Path] = set()
    while waiting:
        if (file := waiting.pop()) not in found and file.is_file():
            found.add(file)
            waiting += _may_import(file, places)
    return found


def _may_import(file: Path, folders: Sequence[Path]) -> Iterator[Path]:
    for node in _nodes(file):
        if isinstance(node, ast.Import):
            names, places = [alias.name for alias in node.names], folders
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
            places = file.parents[node.level - 1 : node.level] if node.level else folders
        else:
            continue
        yield from (each for name in names for place in places for each in _files_of(name, place))


def _files_of(module: str, folder: Path) -> Iterator[Path]:
    """Where a dotted name and the packages above it would be."""
    for part in filter(None, module.split(".")):
        yield folder / f"{part}.py"
        folder /= part
        yield folder / "__init__.py"


def _nodes(file: Path) -> Iterable[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.walk(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError):  # compiled, or written for a newer Python than baremo's
        return ()
