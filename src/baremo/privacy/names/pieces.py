"""A text as the pieces that the name model scores: words, and what lies between them."""

import re
from typing import NamedTuple

LETTER = r"(?:[^\W\d_]|[\u0300-\u036f])"
PLACEHOLDER = r"\[[A-Z][A-Z_]{1,30}_\d{1,6}\]"

_PIECE = re.compile(
    rf"{PLACEHOLDER}|(?P<word>[^\W\d_]{LETTER}{{0,39}})|\d(?:[.,:/-]?\d)*|(\S)\2*",
)


class Piece(NamedTuple):
    start: int
    end: int
    text: str
    is_word: bool
    gap: str  # the white space before it; a text starts with a line break


def split(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    for match in _PIECE.finditer(text):
        start, end = match.span()
        gap = text[pieces[-1].end : start] if pieces else "\n"
        pieces.append(Piece(start, end, match[0], match["word"] is not None, gap))
    return pieces
