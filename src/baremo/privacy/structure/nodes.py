"""The tree that the parsers produce: lists, records, and values with their positions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self, TypeAlias


class Leaf(str):
    """A value without its surrounding spaces. `start` is its position in the text."""

    start: int

    def __new__(cls, text: str, start: int, end: int) -> Self:
        written = text[start:end]
        leaf = super().__new__(cls, written.strip())
        leaf.start = end - len(written.lstrip())
        return leaf


@dataclass(slots=True)
class RecordNode:
    """Keys and their values. Unlike a dict, it may have the same key twice."""

    members: "list[tuple[Leaf, Node]]" = field(default_factory=list)

    def items(self) -> "list[tuple[Leaf, Node]]":
        return self.members

    def records(self) -> "Iterator[list[tuple[Leaf, Node]]]":
        """Split the members into separate records, starting a new one when a key repeats."""
        one: dict[str, tuple[Leaf, Node]] = {}
        for key, value in self.members:
            if key in one:
                yield list(one.values())
                one = {}
            one[key] = key, value
        yield list(one.values())


Node: TypeAlias = "Leaf | RecordNode | list[Node]"
