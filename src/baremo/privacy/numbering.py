"""Gives each value its placeholder: the same for equal values, and different for others.

A shorter form of a name or an address is neither the same text nor another person, so it gets a
PART placeholder of the fuller form. A fuller form that comes later gets the earlier placeholder,
followed by a new one for what it adds.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from baremo.domain.personal import Kind, Span
from baremo.privacy.edits import Edit, EditedText
from baremo.privacy.placeholders import MOST_PARTS, PLACEHOLDER, part_of
from baremo.privacy.values import Value, read_value

# Comparing a value with all that share a word would be quadratic in a list of names.
_MOST_COMPARED = 50


@dataclass(slots=True)
class _Assigned:
    """A value and the placeholder that it was given."""

    value: Value
    placeholder: str

    def absorb(self, other: Value) -> bool:
        """Say whether the other is the same value and, if so, keep the fuller detail.

        Otherwise `8765 4321` could join two phones with different prefixes into one.
        """
        if not self.value.agrees_with(other):
            return False
        self.value = self.value._replace(detail=max(self.value.detail, other.detail, key=len))
        return True


class Numbering:
    """The placeholders of one conversation. It is kept only in memory."""

    def __init__(self) -> None:
        # The text that each placeholder first replaced.
        self.written: dict[str, str] = {}
        self._last: Counter[str] = Counter()
        self._created: set[tuple[str, str]] = set()
        self._assigned: defaultdict[tuple[str, ...], list[_Assigned]] = defaultdict(list)
        self._with_part: defaultdict[tuple[str, str], list[_Assigned]] = defaultdict(list)

    def give(self, kind: str, written: str, placeholder: str) -> None:
        """Use this placeholder for this value from now on."""
        value = read_value(kind, written)
        self._assigned[kind, *value.parts].clear()
        self._add(value, placeholder)

    def masked(
        self, texts: Sequence[str], found: Sequence[Sequence[Span]], *, apart: bool = False
    ) -> list[str]:
        """The texts with their spans replaced. New numbers follow those already in the texts.

        With `apart`, a placeholder already in the texts is renumbered if this numbering has given
        its number to a value.
        """
        if not any(found) and "[" not in "".join(texts):
            return list(texts)
        existing = [list(PLACEHOLDER.finditer(text)) if "[" in text else [] for text in texts]
        in_use = dict.fromkeys((match[1], match[2]) for matches in existing for match in matches)
        for kind, number in in_use:
            self._last[kind] = max(self._last[kind], int(number))
        moved = {old: self._next(old[0]) for old in in_use if apart and old in self._created}
        values = [
            [read_value(kind, text[start:end]) for start, end, kind in spans]
            for text, spans in zip(texts, found, strict=True)
        ]
        by_part = _by_part(value for some in values for value in some)
        masked = []
        for text, spans, some, matches in zip(texts, found, values, existing, strict=True):
            edits: list[Edit] = [
                (span.start, span.end, self._placeholder_for(value, by_part))
                for span, value in zip(spans, some, strict=True)
            ]
            for start, end, placeholder in edits:
                self.written.setdefault(placeholder, text[start:end])
            edits += [(*m.span(2), moved[m[1], m[2]]) for m in matches if (m[1], m[2]) in moved]
            masked.append(EditedText(text, sorted(edits)).text if edits else text)
        return masked

    def _placeholder_for(self, value: Value, by_part: dict[tuple[str, str], list[Value]]) -> str:
        """The value's placeholder. If a fuller form of it comes later, that is numbered first."""
        if earlier := self._lookup(value):
            return earlier
        others = by_part.get((value.kind, value.parts[0]), [])[:_MOST_COMPARED]
        if fuller := [
            one for one in others if _part_indexes(value, one) and value.agrees_with(one)
        ]:
            self._assign(max(fuller, key=lambda one: len(one.parts)))
        return self._assign(value)

    def _assign(self, value: Value) -> str:
        return self._lookup(value) or self._extended(value) or self._new(value)

    def _lookup(self, value: Value) -> str | None:
        """The placeholder of an earlier value that this one equals or is a part of."""
        for assigned in self._assigned[value.kind, *value.parts][:_MOST_COMPARED]:
            if assigned.absorb(value):
                return assigned.placeholder
        for assigned in self._with_part[value.kind, value.parts[0]][:_MOST_COMPARED]:
            if (indexes := _part_indexes(value, assigned.value)) and assigned.absorb(value):
                return part_of(assigned.placeholder, indexes)
        return None

    def _extended(self, value: Value) -> str | None:
        """The placeholders for a value that adds parts before or after an earlier one."""
        kind, parts, detail = value
        if len(parts) > MOST_PARTS:
            return None
        for length in reversed(range(1, len(parts))):
            for start in range(len(parts) - length + 1):
                sides = [parts[:start], parts[start : start + length], parts[start + length :]]
                earlier = self._assigned.get((kind, *sides[1]), [])[:_MOST_COMPARED]
                if any(assigned.value.agrees_with(value) for assigned in earlier):
                    first, *others = filter(None, sides)
                    pieces = [Value(kind, first, detail), *(Value(kind, one) for one in others)]
                    return " ".join(map(self._assign, pieces))
        return None

    def _new(self, value: Value) -> str:
        number = self._next(value.kind)
        self._created.add((value.kind, number))
        return self._add(value, f"[{value.kind}_{number}]")

    def _next(self, kind: str) -> str:
        self._last[kind] += 1
        return str(self._last[kind])

    def _add(self, value: Value, placeholder: str) -> str:
        assigned = _Assigned(value, placeholder)
        self._assigned[value.kind, *value.parts].append(assigned)
        for part in _distinct_parts(value):
            self._with_part[value.kind, part].append(assigned)
        return placeholder


class NumberingForIds(Numbering):
    """The coarser numbering from which case ids are derived, and which must not change.

    It has one placeholder for all the forms of a name, of an address, or of a phone with the same
    ending.
    """

    def __init__(self) -> None:
        super().__init__()
        self._people: list[tuple[set[str], str]] = []
        self._named: dict[tuple[str, ...], str] = {}

    def _placeholder_for(self, value: Value, by_part: dict[tuple[str, str], list[Value]]) -> str:
        kind, parts, detail = value
        if kind != Kind.NAME:
            rough = Value(kind, (detail[-8:],) if kind == Kind.PHONE and detail else parts[:2])
            return self._lookup(rough) or self._new(rough)
        if parts not in self._named:
            self._named[parts] = self._person(set(parts))
        return self._named[parts]

    def _person(self, words: set[str]) -> str:
        for earlier, placeholder in self._people[-_MOST_COMPARED:]:
            if words <= earlier or earlier <= words:
                earlier.update(words)
                return placeholder
        self._people.append((words, f"[{Kind.NAME}_{self._next(Kind.NAME)}]"))
        return self._people[-1][1]


def _distinct_parts(value: Value) -> Iterable[str]:
    return dict.fromkeys(value.parts) if 1 < len(value.parts) <= MOST_PARTS else ()


def _by_part(values: Iterable[Value]) -> dict[tuple[str, str], list[Value]]:
    by_part = defaultdict(list)
    for value in dict.fromkeys(values):
        for part in _distinct_parts(value):
            by_part[value.kind, part].append(value)
    return by_part


def _part_indexes(value: Value, fuller: Value) -> list[int]:
    """The indexes of the value's parts in the fuller one, or none unless all are there in order."""
    indexes: list[int] = []
    for index, part in enumerate(fuller.parts):
        if value.parts[len(indexes) : len(indexes) + 1] == (part,):
            indexes.append(index)
    return indexes if len(value.parts) == len(indexes) < len(fuller.parts) else []
