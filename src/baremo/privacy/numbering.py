"""One placeholder for one value, and another for another.

A shorter form of a name or an address is neither the same text nor somebody else, so it is masked
as a part of the fuller one. A fuller form that comes later is the known one and what it adds.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from baremo.domain.personal import Kind, Span
from baremo.privacy.placeholders import MOST_PARTS, PLACEHOLDER, part_of
from baremo.privacy.rewriting import Edit, Rewriting
from baremo.privacy.values import Value, read_value

# Comparing a value with all that share a word would be quadratic in a list of names.
_MOST_COMPARED = 50


@dataclass(slots=True)
class _Given:
    value: Value
    placeholder: str

    def takes(self, other: Value) -> bool:
        """It keeps the fuller detail, so that `8765 4321` cannot join two phones into one."""
        if not self.value.agrees_with(other):
            return False
        self.value = self.value._replace(detail=max(self.value.detail, other.detail, key=len))
        return True


class Numbering:
    """It lives in memory, for one conversation."""

    def __init__(self) -> None:
        self._last: Counter[str] = Counter()
        self._made: set[tuple[str, str]] = set()
        self._given: defaultdict[tuple[str, ...], list[_Given]] = defaultdict(list)
        self._with_part: defaultdict[tuple[str, str], list[_Given]] = defaultdict(list)

    def give(self, kind: str, written: str, placeholder: str) -> None:
        """This value has this placeholder from now on."""
        value = read_value(kind, written)
        self._given[kind, *value.parts].clear()
        self._add(value, placeholder)

    def masked(
        self, texts: Sequence[str], found: Sequence[Sequence[Span]], *, apart: bool = False
    ) -> list[str]:
        """New placeholders come after those that the texts hold.

        With `apart`, those that they hold get another number if theirs has gone to a value.
        """
        if not any(found) and "[" not in "".join(texts):
            return list(texts)
        held = [list(PLACEHOLDER.finditer(text)) if "[" in text else [] for text in texts]
        in_use = dict.fromkeys((match[1], match[2]) for matches in held for match in matches)
        for kind, number in in_use:
            self._last[kind] = max(self._last[kind], int(number))
        moved = {old: self._next(old[0]) for old in in_use if apart and old in self._made}
        values = [
            [read_value(kind, text[start:end]) for start, end, kind in spans]
            for text, spans in zip(texts, found, strict=True)
        ]
        coming = _by_part(value for some in values for value in some)
        masked = []
        for text, spans, some, matches in zip(texts, found, values, held, strict=True):
            edits: list[Edit] = [
                (span.start, span.end, self._of(value, coming))
                for span, value in zip(spans, some, strict=True)
            ]
            edits += [(*m.span(2), moved[m[1], m[2]]) for m in matches if (m[1], m[2]) in moved]
            masked.append(Rewriting(text, sorted(edits)).text if edits else text)
        return masked

    def _of(self, value: Value, coming: dict[tuple[str, str], list[Value]]) -> str:
        if known := self._known(value):
            return known
        others = coming.get((value.kind, value.parts[0]), [])[:_MOST_COMPARED]
        if fuller := [one for one in others if _places(value, one) and value.agrees_with(one)]:
            self._placeholder(max(fuller, key=lambda one: len(one.parts)))
        return self._placeholder(value)

    def _placeholder(self, value: Value) -> str:
        return self._known(value) or self._extended(value) or self._new(value)

    def _known(self, value: Value) -> str | None:
        for given in self._given[value.kind, *value.parts][:_MOST_COMPARED]:
            if given.takes(value):
                return given.placeholder
        for given in self._with_part[value.kind, value.parts[0]][:_MOST_COMPARED]:
            if (places := _places(value, given.value)) and given.takes(value):
                return part_of(given.placeholder, places)
        return None

    def _extended(self, value: Value) -> str | None:
        """A known value with parts before it or after it."""
        kind, parts, detail = value
        if len(parts) > MOST_PARTS:
            return None
        for length in reversed(range(1, len(parts))):
            for start in range(len(parts) - length + 1):
                sides = [parts[:start], parts[start : start + length], parts[start + length :]]
                known = self._given.get((kind, *sides[1]), [])[:_MOST_COMPARED]
                if any(given.value.agrees_with(value) for given in known):
                    first, *others = filter(None, sides)
                    pieces = [Value(kind, first, detail), *(Value(kind, one) for one in others)]
                    return " ".join(map(self._placeholder, pieces))
        return None

    def _new(self, value: Value) -> str:
        number = self._next(value.kind)
        self._made.add((value.kind, number))
        return self._add(value, f"[{value.kind}_{number}]")

    def _next(self, kind: str) -> str:
        self._last[kind] += 1
        return str(self._last[kind])

    def _add(self, value: Value, placeholder: str) -> str:
        given = _Given(value, placeholder)
        self._given[value.kind, *value.parts].append(given)
        for part in _divisible(value):
            self._with_part[value.kind, part].append(given)
        return placeholder


class NumberingForIds(Numbering):
    """Stored ids were derived with one placeholder for a person, an address or a phone's ending."""

    def __init__(self) -> None:
        super().__init__()
        self._people: list[tuple[set[str], str]] = []
        self._named: dict[tuple[str, ...], str] = {}

    def _of(self, value: Value, coming: dict[tuple[str, str], list[Value]]) -> str:
        kind, parts, detail = value
        if kind != Kind.NAME:
            rough = Value(kind, (detail[-8:],) if kind == Kind.PHONE and detail else parts[:2])
            return self._known(rough) or self._new(rough)
        if parts not in self._named:
            self._named[parts] = self._person(set(parts))
        return self._named[parts]

    def _person(self, words: set[str]) -> str:
        for known, placeholder in self._people[-_MOST_COMPARED:]:
            if words <= known or known <= words:
                known.update(words)
                return placeholder
        self._people.append((words, f"[{Kind.NAME}_{self._next(Kind.NAME)}]"))
        return self._people[-1][1]


def _divisible(value: Value) -> Iterable[str]:
    return dict.fromkeys(value.parts) if 1 < len(value.parts) <= MOST_PARTS else ()


def _by_part(values: Iterable[Value]) -> dict[tuple[str, str], list[Value]]:
    holding = defaultdict(list)
    for value in dict.fromkeys(values):
        for part in _divisible(value):
            holding[value.kind, part].append(value)
    return holding


def _places(value: Value, fuller: Value) -> list[int]:
    """Where the value's parts stand in the fuller one; none unless they all do, in order."""
    places: list[int] = []
    for place, part in enumerate(fuller.parts):
        if value.parts[len(places) : len(places) + 1] == (part,):
            places.append(place)
    return places if len(value.parts) == len(places) < len(fuller.parts) else []
