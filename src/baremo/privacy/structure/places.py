"""Where each value stands in a record, be it Python's own data or what was read from a text."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from baremo.privacy.detectors.text_features import vocabulary
from baremo.privacy.structure import key_words as w
from baremo.privacy.structure.key_words import Words, is_known, levels_of, words_of
from baremo.privacy.structure.roles import Path, Role, role_of

_LEVELS_KEPT = 6
_NAMING = vocabulary(
    """campo field name nombre key clave llave label etiqueta tipo type kind attribute atributo
    propiedad property system id title titulo pregunta question slot entity param variable
    medio canal channel"""
)
_VALUED = vocabulary(
    """valor valores value values val dato contenido content respuesta answer text texto numero
    number"""
)
_OF_A_PAIR = _NAMING | _VALUED | w.WRAPPERS | vocabulary("de documento document doc custom display")
_HEADERS = vocabulary("columns columnas cols headers header encabezados fields campos")
_OF_A_PERSON = (Role.RUT, Role.ID, Role.PASSPORT, Role.BIRTH, Role.NAME, Role.EMAIL)
_UNMISTAKABLE = (Role.RUT, Role.ID, Role.PASSPORT, Role.PHONE, Role.CARD, Role.BIRTH)
_YOURS = vocabulary("tu su your")
_DATA = re.compile(r"\d{3}|@|_\d+\]")


class Place(NamedTuple):
    """The keys above a value. `key` is the last of them as written.

    A list also has the `columns` that a list beside it names, or the places of a row's `cells`.
    """

    path: Path = ()
    key: str = ""
    is_label: bool = False
    columns: tuple[str, ...] = ()
    cells: "tuple[Place, ...]" = ()

    def under(self, key: str) -> "Place":
        return Place((*self.path, *levels_of(key))[-_LEVELS_KEPT:], key)

    @property
    def role(self) -> Role | None:
        return Role.LABEL if self.is_label else role_of(self.path)


TOP = Place()
LABEL = Place(is_label=True)


def member_places(members: Sequence[tuple[str, Any]], place: Place) -> list[Place]:
    """The place of each value of one record, whose other keys may say what it is."""
    keys = [words_of(key) for key, _ in members]
    naming = _naming_member(members, keys)
    columns = _columns(members, keys)
    if any(len(key) == 1 and key[0] in w.DOORS for key in keys):
        keys = [
            ("street",) if _lacks_a_number(key, value) else key
            for key, (_, value) in zip(keys, members, strict=True)
        ]
    subjects = {key: _subject(key, keys, place) for key in set(keys)}
    places = []
    for at, (key, _) in enumerate(members):
        if at == naming:
            places.append(LABEL)
        elif naming is not None and _is_valued(keys[at]):
            places.append(place.under(members[naming][1]))
        else:
            above = place.under(subject) if (subject := subjects[keys[at]]) else place
            path = above.under("street" if keys[at] == ("street",) else key).path
            places.append(Place(path, key, columns=columns))
    return places


def item_places(items: Sequence[Any], place: Place) -> list[Place]:
    if place.cells:
        return [*place.cells, *[TOP] * len(items)][: len(items)]
    if items and all(isinstance(item, list | tuple) for item in items):
        return [Place(cells=tuple(cells)) for cells in _table_places(items, place)]
    if place.columns and tuple(items) == place.columns:
        return [LABEL] * len(items)
    if len(items) == len(place.columns) and not any(isinstance(item, dict) for item in items):
        return _row_places(place.columns, items, place)
    return [place._replace(columns=())] * len(items)


def is_header(cells: Sequence[Any]) -> bool:
    texts = [cell for cell in cells if isinstance(cell, str) and not _DATA.search(cell)]
    return len(texts) == len(cells) and any(TOP.under(text).role for text in texts)


def is_cue(cell: Any) -> bool:
    """Whether a text is nothing but the name of some personal data."""
    role = TOP.under(cell).role if isinstance(cell, str) and is_known(cell) else None
    return role is not None and role.is_personal


def _naming_member(members: Sequence[tuple[str, Any]], keys: list[Words]) -> int | None:
    """In `{"campo": "rut", "valor": 1}`, the member that names the other."""
    if not any(map(_is_valued, keys)):
        return None
    naming = {
        at: value
        for at, (key, (_, value)) in enumerate(zip(keys, members, strict=True))
        if _NAMING.intersection(key) and _OF_A_PAIR.issuperset(key) and not _is_valued(key)
        if isinstance(value, str) and not _DATA.search(value)
    }
    if telling := [at for at, name in naming.items() if _tells(name)]:
        return min(telling, key=lambda at: not is_known(naming[at]))
    plain = (at for at, name in naming.items() if name.replace(" ", "").isalpha())
    return next((at for at in plain if len(keys) == 2 and keys[at][0] not in w.NAMES), None)


def _is_valued(key: Words) -> bool:
    return not _VALUED.isdisjoint(key) and _OF_A_PAIR.issuperset(key)


def _tells(name: str) -> bool:
    """The `valor` of a `Cuenta de luz` is money, and the answer to an FAQ is prose."""
    role = TOP.under(name).role
    if role is None or not (role.is_personal or role is Role.FIGURE):
        return False
    asks_for_it = role.is_personal and not _YOURS.isdisjoint(words_of(name))
    return is_known(name) or asks_for_it or role in _UNMISTAKABLE


def _columns(members: Sequence[tuple[str, Any]], keys: list[Words]) -> tuple[str, ...]:
    for key, (_, value) in zip(keys, members, strict=True):
        if isinstance(value, list) and _HEADERS.intersection(key):
            names = [_column_name(column) for column in value]
            if is_header(names):
                return tuple(names)
    return ()


def _column_name(column: Any) -> Any:
    named = getattr(column, "items", None)
    return next((name for key, name in named() if key in _NAMING), None) if named else column


def _lacks_a_number(key: Words, value: Any) -> bool:
    """Beside a `numero`, a `direccion` that has none is the street."""
    plain = isinstance(value, str) and not re.search(r"\d", value) and not value.islower()
    return plain and role_of((key,)) is Role.ADDRESS


def _subject(key: Words, keys: list[Words], place: Place) -> str | None:
    """A bare `name` is a person's beside a RUT, and a bare `number` a house's beside a street."""
    if len(key) != 1 or not (key[0] in w.NAMES or key[0] in w.DOORS):
        return None
    roles = {role for other in keys if (role := role_of((other,)))}
    if key[0] in w.DOORS:
        return "address" if Role.STREET in roles else None
    if roles.intersection(_OF_A_PERSON):
        return "person"
    if role_of((*place.path, key)):
        return None
    words = {word for other in keys for word in other}
    if words & w.OF_A_THING and not any(role.is_personal for role in roles):
        return "product"
    return "priced" if words & w.PRICES else None


def _table_places(rows: Sequence[Sequence[Any]], place: Place) -> list[list[Place]]:
    """Its first row names its columns, or its first column names its rows, or neither does."""
    plain = place._replace(columns=())
    if place.columns:
        return [_row_places(place.columns, row, plain) for row in rows]
    labelled = [len(row) > 1 and is_cue(row[0]) for row in rows]
    by_rows = any(labelled[1:]) or labelled == [True]
    header = rows[0] if is_header(rows[0]) and not (by_rows and labelled[0]) else ()
    firsts = [(str(row[0]), row[-1]) if row else ("", "") for row in rows] if by_rows else []
    of_rows = member_places(firsts, plain)
    table = []
    for at, row in enumerate(rows):
        if row is header or (header and sum(map(is_cue, row)) > 1 and is_header(row)):
            header = row
            table.append([LABEL] * len(row))
            continue
        cells = _row_places(header, row, plain)
        if by_rows and len(row) > 1 and isinstance(row[0], str) and is_known(row[0]):
            decided = (cell.role not in (None, Role.PERSON, Role.LABEL) for cell in cells)
            cells = [cell if own else of_rows[at] for cell, own in zip(cells, decided, strict=True)]
            cells[0] = LABEL
        table.append(cells)
    return table


def _row_places(header: Sequence[str], row: Sequence[Any], place: Place) -> list[Place]:
    named = member_places(list(zip(header, row, strict=False)), place)
    return [*named, *[Place(place.path, place.key)] * (len(row) - len(named))]
