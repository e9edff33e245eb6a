"""The answers that a case's `expected` accepts."""

import re
from collections.abc import Sequence
from itertools import permutations

from baremo.scoring.judges.embedded import prose
from baremo.scoring.judges.embedded.figures import is_a_unit

_LONGEST_SHORT_ANSWER = 6
_DATE = re.compile(r"\d\d? / \d\d? / \d{4}")
_VERB = re.compile(
    r"\b(?:es|son|hay|(?:debe|puede|tiene|necesita)[sn]?|\w+[aei]mos|is|are|must|can|we|you) \w",
    re.I,
)


def accepted_answers(expected: Sequence[str]) -> list[str]:
    """Each text may itself join short answers, or whole sentences, with ` / `."""
    pieces = (piece.strip() for text in expected for piece in _listed(text.strip()))
    return list(dict.fromkeys(filter(None, pieces)))


def _listed(text: str) -> list[str]:
    pieces = text.split(" / ")
    if len(pieces) == 1 or all(piece.endswith((".", "!", "?")) for piece in pieces):
        return pieces
    if all(piece[:1].isupper() and _VERB.search(piece) for piece in pieces):
        return pieces
    is_a_rate = [is_a_unit(piece) for piece in pieces] == [False, True]
    return [text] if _DATE.search(text) or is_a_rate or _is_one_sentence(pieces) else pieces


def _is_one_sentence(pieces: list[str]) -> bool:
    """Whether it ends like a sentence, or else reads like one and not like names for one thing."""
    words = [piece.split() for piece in pieces]
    longest = max(map(len, words))
    if longest > 2 and prose.ends_a_sentence(pieces[-1]):
        return True
    if any(one <= other for one, other in permutations(map(prose.stems, pieces), 2)):
        return False
    first, second, *_ = pieces
    goes_on = first[:1].isupper() and len(words[0]) > 1 and second[:1].islower()
    return bool(_VERB.search(first)) or (
        len(pieces) <= 3 and (goes_on or longest > _LONGEST_SHORT_ANSWER)
    )
