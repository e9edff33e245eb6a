import re
from collections import Counter
from collections.abc import Iterable, Sequence

from baremo.domain.personal import Kind, Span
from baremo.privacy.rewriting import Rewriting
from baremo.privacy.values import value_of

PLACEHOLDER = re.compile(r"\[([A-Z]++(?:_[A-Z]++)*+)_([1-9][0-9]{0,5})\]")
# Looking further back for a fuller form of a name would be quadratic in a list of names.
_NAMES_COMPARED = 50


class Numbering:
    """Gives each value one placeholder. It lives in memory, for one conversation."""

    def __init__(self) -> None:
        self._last: Counter[str] = Counter()
        self._given: dict[tuple[str, str], str] = {}
        self._people: list[tuple[set[str], str]] = []

    def reserve(self, texts: Iterable[str]) -> None:
        """New placeholders come after those that these texts already hold."""
        for text in texts:
            if "[" in text:
                for kind, number in PLACEHOLDER.findall(text):
                    self._last[kind] = max(self._last[kind], int(number))

    def give(self, kind: str, value: str, placeholder: str) -> None:
        self._given.setdefault((kind, value), placeholder)
        if kind == Kind.NAME:
            self._people.append((set(value.split()), placeholder))

    def masked(self, text: str, spans: Sequence[Span]) -> str:
        if not spans:
            return text
        edits = [(start, end, self._of(kind, text[start:end])) for start, end, kind in spans]
        return Rewriting(text, edits).text

    def _of(self, kind: str, written: str) -> str:
        value = value_of(kind, written)
        if (kind, value) not in self._given:
            if kind == Kind.NAME and (placeholder := self._same_person(value)):
                self._given[kind, value] = placeholder
            else:
                self._last[kind] += 1
                self.give(kind, value, f"[{kind}_{self._last[kind]}]")
        return self._given[kind, value]

    def _same_person(self, name: str) -> str | None:
        """`Ana` and `Ana Soto` are one person; `Ana Soto` and `Ana Rojas` are two."""
        parts = set(name.split())
        for known, placeholder in self._people[-_NAMES_COMPARED:]:
            if parts <= known or known <= parts:
                known.update(parts)
                return placeholder
        return None
