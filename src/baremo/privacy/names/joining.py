"""From each piece's chance of being a name to whole names."""

from collections.abc import Sequence

from baremo.privacy.names.pieces import Piece

PARTICLES = frozenset(
    {"de", "del", "la", "las", "los", "da", "das", "do", "dos", "di", "du", "le"}
    | {"van", "von", "der", "den", "ter", "bin", "ibn"}
)
_INSIDE_A_WORD = frozenset("-'’")
# A word that touches a name needs only this share of the threshold.
_BESIDE_A_NAME = 0.3


def join(
    pieces: Sequence[Piece], chances: Sequence[float], threshold: float
) -> list[tuple[int, int]]:
    runs: list[list[int]] = []
    for number, (piece, chance) in enumerate(zip(pieces, chances, strict=True)):
        if not piece.is_word or chance < threshold * _BESIDE_A_NAME:
            continue
        if runs and _continues(pieces, runs[-1][-1], number):
            runs[-1].append(number)
        else:
            runs.append([number])
    return [
        (pieces[run[0]].start, pieces[run[-1]].end)
        for run in runs
        if any(chances[number] >= threshold and _can_name(pieces[number]) for number in run)
    ]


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


def _can_name(piece: Piece) -> bool:
    return len(piece.text) > 1 and piece.text not in PARTICLES
