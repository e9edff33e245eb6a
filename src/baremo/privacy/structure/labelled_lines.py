"""Parses `Label: value` lines, as in YAML, forms and Markdown lists. Indentation nests them."""

import re
from collections.abc import Iterator

from baremo.privacy.structure.contexts import ROOT, is_cue
from baremo.privacy.structure.key_words import is_known
from baremo.privacy.structure.nodes import Leaf, Node, RecordNode

_LINE = re.compile(
    r"^(?P<lead>[^\w\n\[(+]{0,60}?)(?:\d\d?[.)] )?(?P<rest>-?[\w\[(+].*)", re.MULTILINE
)
_LABEL = re.compile(r"([^\W\d][\w .°º/()'-]{0,60}+)[*`]{0,2}:(?!//)")
_SEPARATOR = re.compile(r"[,;|·•] ")
_BULLET = re.compile(r"[-*•+] ")
_DEEPEST = 20


def read_labelled_lines(text: str) -> RecordNode:
    top = RecordNode()
    # Each label that has no value on its own line: its indentation, and what is under it.
    headings: list[tuple[int, RecordNode, list[Node]]] = []
    done = 0
    for line in _LINE.finditer(text):
        start, end = line.span("rest")
        depth, bullet = start - line.start(), bool(_BULLET.search(line["lead"]))
        label = _label(text, start, end)
        while headings and (
            depth < headings[-1][0] or (depth == headings[-1][0] and label is not None)
        ):
            headings.pop()
        record = headings[-1][1] if headings else top
        if label and Leaf(text, label.end(), end):
            record.members += _members(text, label, end)
        elif label or (not headings and is_cue(line["rest"])):
            key = Leaf(text, *label.span(1)) if label else Leaf(text, start, end)
            if len(headings) < _DEEPEST:
                items: list[Node] = []
                headings.append((depth, RecordNode(), items))
                record.members.append((key, [headings[-1][1], items]))
        elif headings and (bullet or start - done <= depth + 2):
            headings[-1][2].append(Leaf(text, start, end))
        else:
            headings.clear()
        done = end
    return top


def _members(text: str, label: re.Match[str], end: int) -> Iterator[tuple[Leaf, Node]]:
    """The labels and values of one line, such as `Calle: El Roble | Comuna: Maipú`."""
    for separator in _SEPARATOR.finditer(text, label.end(), end):
        following = _LABEL.match(text, separator.end(), end)
        if following and separator.start() >= label.end() and is_known(following[1]):
            yield Leaf(text, *label.span(1)), Leaf(text, label.end(), separator.start())
            label = following
    yield Leaf(text, *label.span(1)), Leaf(text, label.end(), end)


def _label(text: str, start: int, end: int) -> re.Match[str] | None:
    """The label that starts a line. To exclude sentences, it must be one word or a known key."""
    label = _LABEL.match(text, start, end)
    if label and not ROOT.under(label[1]).role and text.startswith(" ", label.end()):
        label = _LABEL.match(text, label.end() + 1, end) or label
    return label if label and (" " not in label[1].strip() or is_known(label[1])) else None
