"""Beside a placeholder, the name model is apt to take a label or a town for a name."""

import re

from baremo.domain.personal import Kind, Span
from baremo.privacy.detectors.address_words import TOWNS
from baremo.privacy.detectors.cues import HARMLESS, words_for

_LAST_WORD = re.compile(r"[ ,]*(?<![^ ,])([^ ,]{2,20})\Z")
_AN_ID = re.compile(r"[ :#]{1,4}\[(?:rut|id)_1\]")
_A_NUMBER = re.compile(r"[ :#]{1,4}(?:n[°º] ?)?\d{4}")
_ID_LABELS = words_for([Kind.RUT, Kind.ID]) - {"nino", "col", "carne", "rol"}
_NUMBER_LABELS = words_for([HARMLESS])
_AFTER_AN_ADDRESS = re.compile(r"\[address_1\][ ,]{1,3}(?:(?:la|las|el|lo) )?\Z")
_TOWNS = {town.replace("_", " ") for town in TOWNS} | {town.split("_")[-1] for town in TOWNS}


def name_in(folded: str, start: int, end: int) -> Span | None:
    """What is left of a name found in a masked text: of `Ana rut [RUT_1]`, only `Ana`."""
    found = folded[start:end]
    if found in _TOWNS and _AFTER_AN_ADDRESS.search(folded, max(0, start - 20), start):
        return None
    if last := _LAST_WORD.search(found[-30:]):
        word = re.sub("[^a-z]", "", last[1])
        if (word in _ID_LABELS and _AN_ID.match(folded, end)) or (
            word in _NUMBER_LABELS and _A_NUMBER.match(folded, end)
        ):
            end -= len(last[0])
    return Span(start, end, Kind.NAME) if start < end else None
