"""From each piece's score, which is 1 at the head's threshold, to whole names."""

from collections.abc import Sequence

from baremo.privacy.names.pieces import Piece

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


def join(pieces: Sequence[Piece], scores: Sequence[float]) -> list[tuple[int, int]]:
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
    """Among capitals `A` may be the preposition, and with a full stop it is an initial."""
    word, after = pieces[number].text, pieces[number + 1 : number + 2]
    if word.isupper() and after and after[0].text.isupper():
        word = word.lower()
    return word in _BETWEEN_TWO_PEOPLE and (len(word) > 1 or not after or bool(after[0].gap))


def _trimmed(pieces: Sequence[Piece], run: list[int]) -> list[int]:
    def can_bound(number: int) -> bool:
        return pieces[number].text not in _NEVER_AT_AN_END

    bounds = list(filter(can_bound, run))
    return [number for number in run if bounds and bounds[0] <= number <= bounds[-1]]


def _continues(pieces: Sequence[Piece], last: int, number: int) -> bool:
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
