"""Looks words up in the public word lists. NOTICE gives their sources and licences.

Each file has sorted, folded words in levels of frequency, rarest first, separated by blank lines.
`python -m scripts.name_lexicon` writes them.
"""

import lzma
from bisect import bisect_left
from functools import cache
from importlib.resources import files

import numpy as np

SPANISH = "spanish"
ENGLISH = "english"
GIVEN_NAMES = "given_names"
SURNAMES = "surnames"
PLACES = "places"
LEVELS = {SPANISH: 2, ENGLISH: 3, GIVEN_NAMES: 3, SURNAMES: 3, PLACES: 2}
# It stands for the spaces in a place's name.
JOINT = "_"


def level(kind: str, word: str) -> int:
    """How common the folded word is in that list, from 1; 0 if it is not there."""
    wanted = word.encode(errors="replace")
    for number in range(LEVELS[kind], 0, -1):
        listed = levels(kind)[number - 1]
        place = bisect_left(listed, wanted)
        if place < len(listed) and listed[place] == wanted:
            return number
    return 0


@cache
def from_level(kind: str, least: int) -> frozenset[str]:
    """The words of a list at this level or above, as a set for many look-ups."""
    return frozenset(word.decode() for listed in levels(kind)[least - 1 :] for word in listed)


def is_common_name(word: str) -> bool:
    return any(level(kind, word) == LEVELS[kind] for kind in (GIVEN_NAMES, SURNAMES))


def is_in_dictionary(word: str) -> bool:
    return bool(level(SPANISH, word) or level(ENGLISH, word))


@cache
def levels(kind: str) -> list[np.ndarray]:
    content = lzma.decompress(files(__name__).joinpath(f"{kind}.txt.xz").read_bytes())
    return [np.array(part.split()) for part in content.split(b"\n\n")]
