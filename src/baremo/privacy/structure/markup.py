"""Parses HTML tables and definition lists, and XML elements."""

import re
from collections.abc import Iterator

from baremo.privacy.structure.nodes import Leaf, Node, RecordNode

_TAG = re.compile(
    r"<(?P<closes>/?)(?:\w{1,20}+:)?(?P<name>[^\W\d][\w.-]{0,60}+)(?P<rest>[\s/][^<>]{0,2000}+)?>"
)
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_NAMED = re.compile(r"""\b(?:name|nombre|key|field|campo|type|tipo)=["']([^"']{1,60})["']""")
_COLSPAN = re.compile(r"""colspan=["']?(\d\d?)""", re.IGNORECASE)
_INLINE_TAGS = frozenset({"a", "b", "code", "em", "font", "i", "label", "span", "strong", "u"})
_TABLE_TAGS = frozenset({"table", "tr", "th", "td", "dl", "dt", "dd"})
_DEEPEST = 40


def without_tags(text: str) -> str:
    """The text with its tags blanked out, keeping positions. A block tag becomes a line break."""

    def blank(tag: re.Match[str]) -> str:
        return (" " if tag["name"].lower() in _INLINE_TAGS else "\n").ljust(len(tag[0]))

    return _CDATA.sub(lambda mark: " " * len(mark[0]), _TAG.sub(blank, text))


def read_markup(text: str, plain: str) -> Iterator[Node]:
    """The tables and elements of a text. `plain` is the result of `without_tags`."""
    tags = list(_TAG.finditer(text))
    yield from _tables([tag for tag in tags if tag["name"].lower() in _TABLE_TAGS], plain)
    yield _elements(text, tags, plain)


def _tables(tags: list[re.Match[str]], plain: str) -> Iterator[Node]:
    """The rows of each table. A cell ends at the next table tag, as closing ones are optional."""
    tables: list[list[list[Node]]] = [[[]]]
    for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), len(plain)], strict=False):
        name = "" if tag["closes"] else tag["name"].lower()
        if name in ("table", "dl"):
            tables.append([[]])
        if name in ("tr", "dt"):
            tables[-1].append([])
        if name in ("th", "td", "dt", "dd"):
            spanned = _COLSPAN.search(tag["rest"] or "")
            empty = [Leaf(plain, end, end)] * (int(spanned[1]) - 1 if spanned else 0)
            tables[-1][-1] += [Leaf(plain, tag.end(), end), *empty]
    for table in tables:
        rows = [row for row in table if row]
        # A first row of one cell is the table's title if the next has more.
        titled = len(rows) > 1 and sum(map(bool, rows[0])) == 1 < sum(map(bool, rows[1]))
        yield list(rows[titled:])


def _elements(text: str, tags: list[re.Match[str]], plain: str) -> RecordNode:
    top = RecordNode()
    opened: list[tuple[re.Match[str], RecordNode]] = []
    for tag in tags:
        if not tag["closes"]:
            if not tag[0].endswith("/>") and len(opened) < _DEEPEST:
                opened.append((tag, RecordNode()))
            continue
        names = [opening["name"] for opening, _ in opened]
        if tag["name"] not in names:
            continue
        opening, inner = opened.pop()
        while opening["name"] != tag["name"]:  # one that was never closed holds nothing
            opened[-1][1].members += inner.members
            opening, inner = opened.pop()
        value: Node = inner if inner.members else Leaf(plain, opening.end(), tag.start())
        if named := _NAMED.search(text, *opening.span()):
            value = RecordNode([(Leaf(text, *named.span(1)), value)])
        (opened[-1][1] if opened else top).members.append((Leaf(text, *tag.span("name")), value))
    for _, inner in opened:
        top.members += inner.members
    return top
