"""What the readers make of a text: lists, records, and values that know where they stand."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self, TypeAlias


class Leaf(str):
    """A stretch of a text, without the spaces around it."""

    start: int

    def __new__(cls, text: str, start: int, end: int) -> Self:
        written = text[start:end]
        leaf = super().__new__(cls, written.strip())
        leaf.start = end - len(written.lstrip())
        return leaf


@dataclass(slots=True)
class Record:
    """Unlike a dict, it may hold a key twice."""

    members: "list[tuple[Leaf, Node]]" = field(default_factory=list)

    def items(self) -> "list[tuple[Leaf, Node]]":
        return self.members

    def singly(self) -> "Iterator[list[tuple[Leaf, Node]]]":
        """Records may follow one another with nothing between them but a key that comes again."""
        one: dict[str, tuple[Leaf, Node]] = {}
        for key, value in self.members:
            if key in one:
                yield list(one.values())
                one = {}
            one[key] = key, value
        yield list(one.values())


Node: TypeAlias = "Leaf | Record | list[Node]"
