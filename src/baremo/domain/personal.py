from enum import StrEnum
from typing import NamedTuple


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
