"""A tolerant parser for JSON, Python and JavaScript literals, and `key=value`.

A strict parser would refuse data that is cut short or surrounded by prose, and would not report
where each value is.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from baremo.privacy.placeholders import PLACEHOLDER
from baremo.privacy.structure.nodes import Leaf, Node, RecordNode

_DEEPEST = 40
_WORD_KEY = r"[^\W\d][\w.-]{0,60}+"
_START = re.compile(
    rf"""\{{(?=\s*+(?:["']|{_WORD_KEY}[ ]?[:=]))|\[(?=\s*+[\[{{("'])|\((?={_WORD_KEY}=)
    |\A"|"(?=[^"\n]{{1,120}}+"[ ]?:)|(?<![\w.-]){_WORD_KEY}=""",
    re.VERBOSE,
)
_KEY = re.compile(rf"({_WORD_KEY})[ ]?(=>?|:(?!//))")
_AFTER_KEY = re.compile(r"\s?(?::|=>)")
_BETWEEN = re.compile(r"\s*+")
_OPENING = re.compile(r"[{\[]|(?:[^\W\d][\w.]{0,40}+)?\((?![\d+]{1,4}\))")
_BARE = re.compile(rf"(?:{PLACEHOLDER.pattern}|\([\d+]{{1,4}}\)|[^,\]}})\n])*+")
_ASSIGNED = re.compile(rf"(?:{PLACEHOLDER.pattern}|[^\s,;&<>\]}})])*+")
_SINGLE_QUOTE_ENDS = re.compile(r"'(?=\s*+(?:[,:}\])>/]|=>|\w++=|\Z))")
_CUE = re.compile(r'"([^"\n]{1,400})": (?!["{]|\[(?![A-Z]))')


@dataclass(slots=True)
class _Container:
    """A list or a record whose closing bracket has not been reached yet."""

    start: int = 0
    in_braces: bool = False
    record: RecordNode = field(default_factory=RecordNode)
    items: list[Node] = field(default_factory=list)
    key: Leaf | None = None
    assigns: bool = False

    def add(self, value: Node) -> None:
        if self.key is None:
            self.items.append(value)
        else:
            self.record.members.append((self.key, value))
        self.key = None

    def closed(self) -> Node:
        if not self.record.members:
            return self.items
        return [self.record, *self.items] if self.items else self.record


class JsonLike:
    """Parses a text into `nodes`. `ranges` are the positions of its outermost containers.

    The text is already decoded, so `nesting` must say how deeply the quote at a position was
    escaped.
    """

    def __init__(self, text: str, nesting: Callable[[int], int]) -> None:
        self._text = text
        self._nesting = nesting
        self._open = [_Container()]
        self.ranges: list[tuple[int, int]] = []
        at = 0
        # privacy.fields presents a value of Python data as `"key": value`, without quoting it.
        if (cue := _CUE.match(text)) and text.find('":', cue.end()) < 0:
            self._open[0].key = Leaf(text, *cue.span(1))
            self._open[0].add(Leaf(text, cue.end(), at := len(text)))
            self.ranges.append((0, at))
        while at < len(text):
            at = self._step(at)
        while len(self._open) > 1:
            self._close(len(text))
        self.nodes = [self._open[0].record, *self._open[0].items]

    def _step(self, at: int) -> int:
        text, inner = self._text, self._open[-1]
        if len(self._open) == 1 and inner.key is None:
            start = _START.search(text, at)
            at = start.start() if start else len(text)
        at = _end(_BETWEEN, text, at)
        if at == len(text):
            return at
        if text[at] in ",}])":
            inner.key = None
            if text[at] != "," and len(self._open) > 1:
                self._close(at + 1)
            return at + 1
        if text[at] in "\"'":
            return self._quoted(at)
        if (opening := _OPENING.match(text, at)) and not PLACEHOLDER.match(text, at):
            if len(self._open) < _DEEPEST:
                self._open.append(_Container(at, text[at] == "{"))
            return opening.end()
        return self._bare(at)

    def _close(self, end: int) -> None:
        inner = self._open.pop()
        self._open[-1].add(inner.closed())
        if len(self._open) == 1:
            self.ranges.append((inner.start, end))

    def _quoted(self, at: int) -> int:
        text, inner = self._text, self._open[-1]
        if text[at] == "'":
            ending = _SINGLE_QUOTE_ENDS.search(text, at + 1)
            end = ending.start() if ending else len(text)
        else:
            end, nesting = text.find('"', at + 1), self._nesting(at)
            while end >= 0 and self._nesting(end) > nesting:
                end = text.find('"', end + 1)
            end = len(text) if end < 0 else end
        leaf = Leaf(text, at + 1, end)
        if inner.key is None and (colon := _AFTER_KEY.match(text, end + 1)):
            inner.key, inner.assigns = leaf, False
            return colon.end()
        inner.add(leaf)
        return end + 1

    def _bare(self, at: int) -> int:
        text, inner = self._text, self._open[-1]
        key = _KEY.match(text, at) if inner.key is None else None
        if key and (inner.in_braces or key[2] != ":"):
            inner.key, inner.assigns = Leaf(text, *key.span(1)), not inner.in_braces
            return key.end()
        end = _end(_ASSIGNED if inner.assigns else _BARE, text, at)
        inner.add(Leaf(text, at, end))
        return max(end, at + 1)


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at
