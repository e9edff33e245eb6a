"""The common check digits. Rarer ones come from stdnum, which is slow to import."""

import re

_NOT_A_DIGIT = re.compile(r"\D")


def digits_of(written: str) -> str:
    return _NOT_A_DIGIT.sub("", written)


def rut_digit(body: str) -> str:
    total = sum(int(digit) * (2 + place % 6) for place, digit in enumerate(reversed(body)))
    return "0k987654321"[total % 11]


def luhn_digit(body: str) -> str:
    weighted = (int(digit) * (2 - place % 2) for place, digit in enumerate(reversed(body)))
    return str(-sum(product // 10 + product % 10 for product in weighted) % 10)


def passes_luhn(digits: str) -> bool:
    return luhn_digit(digits[:-1]) == digits[-1]


def dni_letter(number: int) -> str:
    return "trwagmyfpdxbnjzsqvhlcke"[number % 23]


def iban_remainder(iban: str) -> int:
    """The remainder modulo 97, which is 1 for a valid IBAN."""
    return int("".join(str(int(sign, 36)) for sign in iban[4:] + iban[:4])) % 97
