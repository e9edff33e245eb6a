"""A row, and how the headers that people type become the names that code uses."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from baremo.domain.errors import InputError
from baremo.domain.text import folded

Aliases = Mapping[str, Iterable[str]]

_REMARK = re.compile(r"\([^()]*\)\s*$")
_BETWEEN_WORDS = re.compile(r"[\W_]+")
_LONGEST_HEADER = 100
# The least score of a header: that of a row that names the main column, or two others.
HEADER_SCORE = 2


@dataclass(frozen=True, slots=True)
class Row:
    """`place` names the file and the row or line. `cells` has no empty cell, and no null.

    `headers` has each cell's header as the user wrote it.
    """

    place: str
    cells: dict[str, Any]
    headers: dict[str, str] = field(default_factory=dict, compare=False)

    def header(self, name: str) -> str:
        return self.headers.get(name, name)

    def error(self, cause: str, remedy: str = "") -> InputError:
        return InputError(f"{self.place}: {cause}", remedy)


@lru_cache(maxsize=4096)
def plain_name(written: str) -> str:
    """A header without case, accents or punctuation: `¿Crítico?` is `critico`."""
    name = folded(written)
    bare = _BETWEEN_WORDS.sub("", name)
    return f"__{bare}" if name.startswith("__") else bare


class Headers:
    """The aliases of some columns. The first column is the one that a table cannot do without.

    `guess` gives the column that a header seems to name, for one that is no alias.
    """

    def __init__(
        self, aliases: Aliases | None, guess: Callable[[str], str | None] = lambda _: None
    ) -> None:
        aliases = aliases or {}
        self._guess = guess
        self.main = next(iter(aliases), None)
        spelt = [(alias, name) for name in aliases for alias in (name, *aliases[name])]
        self._names = {plain_name(alias): name for alias, name in spelt}
        self._spellings = {plain_name(alias): alias for alias, _ in spelt}

    def known(self, written: str) -> str | None:
        """The column that a header names, with or without a remark in brackets after it."""
        if len(written) > _LONGEST_HEADER:
            return None
        name = self._names.get(plain_name(written))
        return name or self._names.get(plain_name(_REMARK.sub("", written)))

    def likely(self, written: str) -> str | None:
        """The column that a header names, or else seems to."""
        if len(written) > _LONGEST_HEADER:
            return None
        return self.known(written) or self._guess(_REMARK.sub("", written))

    def nearest(self, written: str) -> str | None:
        """The known header of which this seems a misspelling."""
        plain = plain_name(written)[:_LONGEST_HEADER]
        near = difflib.get_close_matches(plain, self._spellings, n=1, cutoff=0.8)
        return self._spellings[near[0]] if near else None

    def score(self, cells: Collection[str]) -> int:
        """How many of the columns a row names, the main one counting twice."""
        names = set(map(self.likely, cells)) - {None}
        if len(names) < 2 or self.main not in names:
            # A title or a value may well read like one header.
            names = set(map(self.known, cells)) - {None}
        return len(names) + (self.main in names)

    def named(self, place: str, cells: Iterable[tuple[str, Any]]) -> Row:
        """A row with known headers under their own names, and the others as written."""
        row = Row(place, {})
        for written, value in cells:
            if value is None:
                continue
            # Jira's export has one `Labels` column for each label.
            name = self.known(written) or _unused(written, row.cells)
            if row.cells.setdefault(name, value) != value:
                raise row.error(
                    f"'{name}' is given twice, as '{row.header(name)}' and as '{written}'.",
                    "Keep one of them, or rename the other.",
                )
            row.headers[name] = written
        return row


def _unused(name: str, cells: dict[str, Any]) -> str:
    return f"{name} {len(cells) + 1}" if name in cells else name
