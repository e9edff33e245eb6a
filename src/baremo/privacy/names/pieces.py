"""Splits a text into the pieces that the name model scores, and joins them back into names."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

# The start and the end of a name in a text.
Bounds = tuple[int, int]
# Gives the names in each of several texts.
NameFinder = Callable[[Sequence[str]], list[list[Bounds]]]

LETTER = r"(?:[^\W\d_]|[\u0300-\u036f])"
ANY_PLACEHOLDER = r"\[[A-Z][A-Z_]{1,30}_\d{1,6}\]"

_PIECE = re.compile(
    rf"{ANY_PLACEHOLDER}|(?P<word>[^\W\d_]{LETTER}{{0,39}})|\d(?:[.,:/-]?\d)*|(\S)\2*",
)

PARTICLES = frozenset(
    {"de", "del", "la", "las", "los", "da", "das", "do", "dos", "di", "du", "le"}
    | {"van", "von", "der", "den", "ter", "bin", "ibn"}
)
_NEVER_AT_AN_END = frozenset(
    {"al", "de", "del", "el", "la", "y", "of", "the"}
    | {"atte", "doña", "dr", "dra", "mr", "mrs", "sr", "sra"}
)
_BETWEEN_TWO_PEOPLE = frozenset({"a", "con", "o", "and", "or"})
_INSIDE_A_WORD = frozenset("-'’")
# The score that is enough for a word that touches a name.
_BESIDE_A_NAME = 0.2


class Piece(NamedTuple):
    """A word, a number, a placeholder or a run of punctuation."""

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


def join(pieces: Sequence[Piece], scores: Sequence[float]) -> list[Bounds]:
    """The names in a text, from the score of each piece. A score of 1 is the head's threshold."""
    runs: list[list[int]] = []
    for number, (piece, score) in enumerate(zip(pieces, scores, strict=True)):
        if not piece.is_word or score < _BESIDE_A_NAME or _separates(pieces, number):
            continue
        if runs and _continues(pieces, runs[-1][-1], number):
            runs[-1].append(number)
        else:
            runs.append([number])
    trimmed = (_trimmed(pieces, run) for run in runs)
    return [
        (pieces[run[0]].start, pieces[run[-1]].end)
        for run in trimmed
        if any(scores[number] >= 1 and len(pieces[number].text) > 1 for number in run)
    ]


def _separates(pieces: Sequence[Piece], number: int) -> bool:
    """Whether a word such as `a` or `con` separates two people. `A.` is an initial instead."""
    word, after = pieces[number].text, pieces[number + 1 : number + 2]
    if word.isupper() and after and after[0].text.isupper():
        word = word.lower()
    return word in _BETWEEN_TWO_PEOPLE and (len(word) > 1 or not after or bool(after[0].gap))


def _trimmed(pieces: Sequence[Piece], run: list[int]) -> list[int]:
    """The run without titles or articles at either end."""

    def can_bound(number: int) -> bool:
        return pieces[number].text not in _NEVER_AT_AN_END

    bounds = list(filter(can_bound, run))
    return [number for number in run if bounds and bounds[0] <= number <= bounds[-1]]


def _continues(pieces: Sequence[Piece], last: int, number: int) -> bool:
    """Whether a word belongs to the same name as the word at `last`."""
    if number - last > 3 or any(_breaks(piece) for piece in pieces[last + 1 : number + 1]):
        return False
    return all(_links(pieces, between) for between in range(last + 1, number))


def _links(pieces: Sequence[Piece], number: int) -> bool:
    before, piece, after = pieces[number - 1 : number + 2]
    if piece.text in _INSIDE_A_WORD:
        return not piece.gap and not after.gap
    if piece.text == ".":
        return len(before.text) == 1
    return piece.text.lower() in PARTICLES or (len(piece.text) == 1 and after.text == ".")


def _breaks(piece: Piece) -> bool:
    return "\n" in piece.gap or "\t" in piece.gap
