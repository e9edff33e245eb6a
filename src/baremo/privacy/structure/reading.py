"""Every value in a text that has a key, a header or a label to say what it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from baremo.domain.personal import Span
from baremo.privacy.decoding import Reading
from baremo.privacy.rewriting import Rewriting
from baremo.privacy.structure.json_like import JsonLike
from baremo.privacy.structure.labelled_lines import read_labelled_lines
from baremo.privacy.structure.markup import read_markup, without_tags
from baremo.privacy.structure.nodes import Leaf, Node, Record
from baremo.privacy.structure.places import TOP, Place, item_places, member_places
from baremo.privacy.structure.roles import Role
from baremo.privacy.structure.tables import read_tables

_STRUCTURE = re.compile(r"[:=<|│\n]|\[\s?[\[(]")
_JSON_LIKE = re.compile(r"""[{=]|["'] ?[:,]|\A"(?=.)""")
_TEXTS_IN_TEXTS = 4


class Field(NamedTuple):
    """A value at `start`. After a label in running text, it is `loose`: it may be any sentence."""

    role: Role
    value: str
    start: int
    loose: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.value)


def read_fields(reading: Reading) -> list[Field]:
    return list(_Text(reading, reading.text, 0, 0).fields(TOP))


class _Text(NamedTuple):
    """The whole text, or a string inside it that starts at `offset`."""

    reading: Reading
    text: str
    offset: int
    depth: int

    def fields(self, place: Place) -> Iterator[Field]:
        if not _STRUCTURE.search(text := self.text):
            return
        if _JSON_LIKE.search(text):
            data = JsonLike(text, self._nesting)
            for node in data.nodes:
                yield from self._walk(node, place, in_strings=True)
            text = _blanked(text, data.stretches)
        plain = without_tags(text) if "</" in text or "<t" in text or "<br" in text else text
        tables = read_tables(text) if "\n" in text or "|" in text else ()
        for node in (*tables, *(read_markup(text, plain) if plain != text else ())):
            yield from self._walk(node, place)
        if (labelled := read_labelled_lines(plain)).members:
            yield from (field._replace(loose=True) for field in self._walk(labelled, place))

    def _nesting(self, at: int) -> int:
        """A quote is written with 1, 2, 4 or 8 signs. Escaped backslashes before it add to that."""
        start, end, _ = self.reading.in_source(Span(self.offset + at, self.offset + at + 1, ""))
        return (end - start) & (start - end)

    def _walk(self, node: Node, place: Place, *, in_strings: bool = False) -> Iterator[Field]:
        if isinstance(node, Leaf):
            start = self.offset + node.start
            if node and place.role:
                yield Field(place.role, str(node), start)
            if in_strings and self.depth < _TEXTS_IN_TEXTS:
                above = Place(place.path)
                yield from _Text(self.reading, str(node), start, self.depth + 1).fields(above)
        elif isinstance(node, Record):
            for members in node.singly():
                for (key, value), inner in zip(members, member_places(members, place), strict=True):
                    role = place.role if key[:1].isdigit() else Role.LABEL
                    if role:
                        yield Field(role, str(key), self.offset + key.start)
                    yield from self._walk(value, inner, in_strings=in_strings)
        else:
            for item, inner in zip(node, item_places(node, place), strict=True):
                yield from self._walk(item, inner, in_strings=in_strings)


def _blanked(text: str, stretches: list[tuple[int, int]]) -> str:
    edits = [(start, end, "\0" * (end - start)) for start, end in stretches]
    return Rewriting(text, edits).text
