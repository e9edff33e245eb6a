"""Fills a case's placeholders with test values, since `[RUT_1]` would confuse a bot."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from baremo.checks.registry import type_of
from baremo.checks.values import Edits
from baremo.config.environment import resolve
from baremo.config.privacy import PrivacyConfig
from baremo.domain.cases import Case
from baremo.domain.personal import Kind
from baremo.privacy.detectors.checksums import dni_letter, iban_remainder, luhn_digit, rut_digit
from baremo.privacy.fields import case_fields, map_case_text
from baremo.privacy.placeholders import PLACEHOLDER, part_indexes, whole_of

_GIVEN_NAMES = ("Camila", "Andrés", "Daniela", "Felipe", "Javiera", "Tomás", "Isabel", "Martín")
_SURNAMES = ("Ejemplar", "Ficticio", "Inventado", "Supuesto")
_MORE_SURNAMES = ("Fingido", "Irreal", "Figurado", "Simulado", "Imaginario", "Aparente", "Fabuloso")
_DWELLINGS = ("depto", "torre", "piso", "block", "casa", "local", "oficina")
_EXTRA_PARTS: dict[str, list[str]] = {
    Kind.NAME: [f" {surname}" for surname in _MORE_SURNAMES],
    Kind.ADDRESS: [f", {dwelling} 1" for dwelling in _DWELLINGS],
}
_STREET_AND_NUMBER = re.compile(r"(.+?) #?(\d+)\b,? ?(.*)", re.DOTALL)
_TEST_CARDS = ("4111111111111111", "5555555555554444", "4242424242424242", "4012888888881881")
_PLACEHOLDER_IN_REGEX = re.compile(r"\\?(\[[A-Z_]{1,60}_[0-9]{1,6})\\?\]")


class FilledValue(NamedTuple):
    """A placeholder and the test value that replaces it."""

    placeholder: str
    kind: str
    value: str


def fill_placeholders(case: Case, config: PrivacyConfig) -> Case:
    """The case as the target is asked it."""
    values = values_to_fill(case, config)
    if not values:
        return case
    # Patterns come first, since a value must be escaped there.
    filled = map_case_text(
        _map_patterns(case, partial(_filled_regex, values=values)),
        lambda text, _: PLACEHOLDER.sub(lambda held: values.get(held[0], held[0]), text),
    )
    return replace(filled, tags=case.tags, ticket=case.ticket)


def _map_patterns(case: Case, edit: Callable[[str], str]) -> Case:
    checks = tuple(
        replace(check, value=type_of(check.kind).value.map_text(check.value, Edits(pattern=edit)))
        for check in case.checks
    )
    if user := case.simulated_user:
        user = replace(user, replies=tuple(replace(r, when=edit(r.when)) for r in user.replies))
    return replace(case, checks=checks, simulated_user=user)


def values_to_fill(case: Case, config: PrivacyConfig) -> dict[str, str]:
    """The test value of each of the case's placeholders.

    One that has none stands for itself, or a pattern would take it for a class of letters.
    """
    texts = [text.replace("\\]", "]") for text, _ in case_fields(case)]
    wholes = {one.placeholder: one for one in filled_values(texts, config)}
    return {
        held: _part_value(wholes[whole], part_indexes(held)) if whole in wholes else held
        for whole, forms in _placeholders_by_whole(texts).items()
        for held in forms
    }


def _filled_regex(pattern: str, values: dict[str, str]) -> str:
    def literal(held: re.Match[str]) -> str:
        value = values.get(f"{held[1]}]")
        return held[0] if value is None else re.escape(value)

    return _PLACEHOLDER_IN_REGEX.sub(literal, pattern)


def filled_values(texts: Iterable[str], config: PrivacyConfig) -> list[FilledValue]:
    """A test value for each placeholder. A user's own kind has one only if it is configured."""
    filled = []
    for whole, forms in _placeholders_by_whole(texts).items():
        kind, _, digits = whole[1:-1].rpartition("_")
        if (number := int(digits)) <= len(own := config.test_values.get(kind, ())):
            value = resolve(own[number - 1])
        elif kind in _BUILT_IN_VALUES:
            value = _BUILT_IN_VALUES[kind](number)
        else:
            continue
        filled.append(FilledValue(whole, kind, _with_enough_parts(kind, value, forms)))
    return filled


def _placeholders_by_whole(texts: Iterable[str]) -> dict[str, set[str]]:
    """The placeholders in the texts, grouped by their whole value's placeholder."""
    forms: dict[str, set[str]] = {}
    for text in texts:
        for held in PLACEHOLDER.finditer(text) if "[" in text else ():
            forms.setdefault(whole_of(held), set()).add(held[0])
    return forms


def _with_enough_parts(kind: str, value: str, forms: Iterable[str]) -> str:
    """The value, with invented words or flats added until every PART is a proper part of it."""
    indexes = [indexes for form in forms if (indexes := part_indexes(form))]
    if not indexes:
        return value
    needed = max(max(len(each), *each) + 1 for each in indexes)
    lacking = max(0, needed - len(_parts(kind, value)))
    return value + "".join(_EXTRA_PARTS.get(kind, ())[:lacking])


def _part_value(whole: FilledValue, indexes: list[int]) -> str:
    parts = _parts(whole.kind, whole.value)
    return " ".join(parts[index] for index in indexes if index < len(parts)) or whole.value


def _parts(kind: str, value: str) -> list[str]:
    if kind == Kind.ADDRESS and (address := _STREET_AND_NUMBER.fullmatch(value)):
        return [address[1], address[2], *filter(None, address[3].split(", "))]
    return value.split()


def own_test_values(config: PrivacyConfig) -> list[tuple[str, str]]:
    """Each configured (kind, value). Those read from the environment are masked as secrets."""
    return [(kind, value) for kind, values in config.test_values.items() for value in values]


def _name(number: int) -> str:
    turn, given = divmod(number - 1, len(_GIVEN_NAMES))
    name = f"{_GIVEN_NAMES[given]} {_SURNAMES[(given + turn) % len(_SURNAMES)]}"
    while turn := turn // len(_SURNAMES):
        name += f" {_SURNAMES[turn % len(_SURNAMES)]}"
    return name


def _rut(number: int) -> str:
    body = 39_999_000 + number % 1000
    return f"{body:,}".replace(",", ".") + f"-{rut_digit(str(body)).upper()}"


def _dni(number: int) -> str:
    body = 99_999_000 + number % 1000
    return f"{body}{dni_letter(body).upper()}"


def _card(number: int) -> str:
    body = f"411111111110{number % 1000:03}"
    digits = _TEST_CARDS[number - 1] if number <= len(_TEST_CARDS) else body + luhn_digit(body)
    return " ".join(re.findall("....", digits))


def _iban(number: int) -> str:
    account = f"00000000{number:010}"
    return f"DE{98 - iban_remainder(f'de00{account}'):02}{account}"


_BUILT_IN_VALUES: dict[str, Callable[[int], str]] = {
    Kind.NAME: _name,
    Kind.RUT: _rut,
    Kind.ID: _dni,
    Kind.PASSPORT: lambda number: f"ZZ{number:07}",
    Kind.EMAIL: lambda number: f"persona{number}@example.com",
    Kind.PHONE: lambda number: f"+56 9 0000 {number % 10_000:04}",
    Kind.CARD: _card,
    Kind.IBAN: _iban,
    Kind.ACCOUNT: lambda number: f"{number:012}",
    Kind.ADDRESS: lambda number: f"Calle Ficticia {100 + number}",
    Kind.COORDINATE: lambda number: f"-30.{number:06}",
    Kind.PLATE: lambda number: f"ZZZZ-{number % 100:02}",
    Kind.HANDLE: lambda number: f"@usuario_de_ejemplo_{number}",
    Kind.IP: lambda number: f"192.0.2.{number % 255}",
    Kind.BIRTH_DATE: lambda number: f"{date(1990, 1, 14) + timedelta(number):%d/%m/%Y}",
    Kind.SECRET: lambda number: f"clave-de-prueba-{number:04}",
}
