"""Extracts the values of a text that have a key, a header or a label."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from baremo.domain.personal import Span
from baremo.privacy.decoding import DecodedText
from baremo.privacy.edits import EditedText
from baremo.privacy.structure.contexts import ROOT, KeyContext, item_contexts, member_contexts
from baremo.privacy.structure.json_like import JsonLike
from baremo.privacy.structure.labelled_lines import read_labelled_lines
from baremo.privacy.structure.markup import read_markup, without_tags
from baremo.privacy.structure.nodes import Leaf, Node, RecordNode
from baremo.privacy.structure.roles import Role
from baremo.privacy.structure.tables import read_tables

_STRUCTURE = re.compile(r"[:=<|│\n]|\[\s?[\[(]")
_JSON_LIKE = re.compile(r"""[{=]|["'] ?[:,]|\A"(?=.)""")
_MOST_NESTED_STRINGS = 4


class Field(NamedTuple):
    """A value at position `start`, and the role that its key gives it.

    `in_prose` means that it follows a label in running text, so it could be any sentence.
    """

    role: Role
    value: str
    start: int
    in_prose: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.value)


def read_fields(decoded: DecodedText) -> list[Field]:
    return list(_TextParser(decoded, decoded.text, 0, 0).fields(ROOT))


class _TextParser(NamedTuple):
    """Parses the whole text, or a string nested inside it that starts at `offset`."""

    decoded: DecodedText
    text: str
    offset: int
    depth: int

    def fields(self, context: KeyContext) -> Iterator[Field]:
        if not _STRUCTURE.search(text := self.text):
            return
        if _JSON_LIKE.search(text):
            data = JsonLike(text, self._nesting)
            for node in data.nodes:
                yield from self._walk(node, context, in_strings=True)
            text = _blanked(text, data.ranges)
        plain = without_tags(text) if "</" in text or "<t" in text or "<br" in text else text
        tables = read_tables(text) if "\n" in text or "|" in text else ()
        for node in (*tables, *(read_markup(text, plain) if plain != text else ())):
            yield from self._walk(node, context)
        if (labelled := read_labelled_lines(plain)).members:
            yield from (field._replace(in_prose=True) for field in self._walk(labelled, context))

    def _nesting(self, at: int) -> int:
        """How deeply the quote at a position was escaped, as its width: 1, 2, 4 or 8 characters.

        Escaped backslashes before the quote add to its width, so only the lowest set bit counts.
        """
        start, end, _ = self.decoded.in_source(Span(self.offset + at, self.offset + at + 1, ""))
        return (end - start) & (start - end)

    def _walk(
        self, node: Node, context: KeyContext, *, in_strings: bool = False
    ) -> Iterator[Field]:
        if isinstance(node, Leaf):
            start = self.offset + node.start
            if node and context.role:
                yield Field(context.role, str(node), start)
            if in_strings and self.depth < _MOST_NESTED_STRINGS:
                above = KeyContext(context.path)
                yield from _TextParser(self.decoded, str(node), start, self.depth + 1).fields(above)
        elif isinstance(node, RecordNode):
            for members in node.records():
                for (key, value), inner in zip(
                    members, member_contexts(members, context), strict=True
                ):
                    role = context.role if key[:1].isdigit() else Role.LABEL
                    if role:
                        yield Field(role, str(key), self.offset + key.start)
                    yield from self._walk(value, inner, in_strings=in_strings)
        else:
            for item, inner in zip(node, item_contexts(node, context), strict=True):
                yield from self._walk(item, inner, in_strings=in_strings)


def _blanked(text: str, ranges: list[tuple[int, int]]) -> str:
    edits = [(start, end, "\0" * (end - start)) for start, end in ranges]
    return EditedText(text, edits).text
