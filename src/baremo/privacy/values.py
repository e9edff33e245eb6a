"""When two writings are one value: `12.345.678-5` and `123456785`, `Pérez` and `PEREZ`."""

import re

from baremo.domain.personal import Kind
from baremo.privacy.decoding import Reading
from baremo.privacy.detectors.addresses import street_and_number
from baremo.privacy.detectors.emails import as_address

WORD = re.compile(r"[^\W_]+")
# The part of a phone number that is written with or without country, area and mobile prefixes.
_SUBSCRIBER_DIGITS = 8


def words(text: str) -> list[str]:
    return WORD.findall(Reading(text).folded)


def value_of(kind: str, written: str) -> str:
    folded = Reading(written).folded
    match kind:
        case Kind.EMAIL:
            return as_address(folded)
        case Kind.NAME:
            return " ".join(WORD.findall(folded))
        case Kind.ADDRESS:
            return street_and_number(folded)
        case Kind.PHONE:
            return re.sub(r"\D", "", folded)[-_SUBSCRIBER_DIGITS:]
        case Kind.RUT:
            return re.sub(r"[^\dk]", "", folded).lstrip("0")
        case Kind.SECRET:
            return written
        case Kind.IP | Kind.HANDLE:
            return folded.lstrip("@")
        case _:
            return "".join(WORD.findall(folded))
