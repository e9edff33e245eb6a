"""Splits an address into parts, so that two spellings of it can be compared."""

import re

from baremo.privacy.detectors.address_words import DWELLINGS, ENGLISH_STREETS, STREETS
from baremo.privacy.detectors.text_features import vocabulary

_SPELLINGS = {
    "avenida": "av avda avd ave avenue",
    "pasaje": "psje psj pje pj pasage",
    "calle": "c cl cll",
    "carrera": "cra kra",
    "carretera": "ctra",
    "jiron": "jr",
    "plaza": "pza pz",
    "paseo": "pso",
    "urbanizacion": "urb",
    "boulevard": "blvd bulevar",
    "street": "st str",
    "road": "rd",
    "lane": "ln",
    "drive": "dr",
    "court": "ct",
    "place": "pl",
    "square": "sq",
    "highway": "hwy",
    "parkway": "pkwy",
    "depto": "dpto dep depa dto departamento apto apt apartamento apartment flat",
    "oficina": "of ofic",
    "block": "bloque",
    "interior": "int",
    "escalera": "esc",
}
_IN_FULL = {short: word for word, shorts in _SPELLINGS.items() for short in shorts.split()}
_ARTICLES = vocabulary("de del la el los las")
_NUMBER_MARK = re.compile(r"(?<![^\W\d_])(?:n\.?[°º]|(?:n|no|nro|num|numero)\.?)(?= ?\d)")
_THOUSANDS_DOT = re.compile(r"(?<=\d)\.(?=\d{3})")
_WORD = re.compile(r"[^\W\d_ºª]+|\d+")


def address_words(folded: str) -> list[str]:
    return _WORD.findall(_THOUSANDS_DOT.sub("", _NUMBER_MARK.sub(" ", folded)))


def read_address(folded: str) -> tuple[tuple[str, ...], str]:
    """The parts of an address, and its kind of street.

    `Av. Matta #120, dpto 4` gives `matta`, `120` and `depto 4`, and the kind `avenida`.
    """
    words = address_words(folded)
    kind = ""
    if len(words) > 1 and (words[0] in STREETS or words[0] == "c"):
        # In `Alameda 340` it is the street's name.
        kind = "" if words[1].isdigit() and words[2:3] != ["de"] else words.pop(0)
    elif len(words) > 2 and words[0].isdigit():
        last = next((at for at in range(2, len(words)) if words[at] in ENGLISH_STREETS), None)
        if last:
            kind = words.pop(last)
            words = [*words[1:last], words[0], *words[last:]]
    return _parts(words) or (folded,), _IN_FULL.get(kind, kind)


def _parts(words: list[str]) -> tuple[str, ...]:
    """The street, its number, and then a part for each flat or tower."""
    parts: list[list[str]] = []
    for word in words:
        in_street = len(parts) == 1 and parts[0][0] not in DWELLINGS
        if word in _ARTICLES and (in_street or not parts):
            continue
        after_number = len(parts) == 2 and parts[1][-1].isdigit()
        if word in DWELLINGS and not in_street:
            parts.append([_IN_FULL.get(word, word)])
        elif not parts or (word.isdigit() if in_street else after_number and len(word) > 1):
            parts.append([word])
        else:
            parts[-1].append(word)
    return tuple(map(" ".join, parts))
