"""The kinds of personal data, and where in a text it was found."""

from enum import StrEnum
from typing import NamedTuple

# What opens the placeholder of a shorter form: Ana, of Ana Soto, is [PART_A_OF_NAME_1].
PART = r"PART_[A-H]{1,7}_OF_"


class Kind(StrEnum):
    """The built-in kinds of personal data, as placeholders spell them."""

    NAME = "NAME"
    RUT = "RUT"
    ID = "ID"
    PASSPORT = "PASSPORT"
    EMAIL = "EMAIL"
    PHONE = "PHONE"
    CARD = "CARD"
    IBAN = "IBAN"
    ACCOUNT = "ACCOUNT"
    ADDRESS = "ADDRESS"
    COORDINATE = "COORDINATE"
    PLATE = "PLATE"
    HANDLE = "HANDLE"
    IP = "IP"
    BIRTH_DATE = "BIRTH_DATE"
    SECRET = "SECRET"


class Span(NamedTuple):
    """Personal data at `text[start:end]`. `kind` is a Kind, or the name of a user's pattern."""

    start: int
    end: int
    kind: str
