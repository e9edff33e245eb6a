"""Works out which keys apply to each value, in Python data or in parsed text."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from baremo.privacy.detectors.text_features import vocabulary
from baremo.privacy.structure import key_words as w
from baremo.privacy.structure.key_words import Words, is_known, levels_of, words_of
from baremo.privacy.structure.roles import Path, Role, role_of

_LEVELS_KEPT = 6
_NAME_KEYS = vocabulary(
    """campo field name nombre key clave llave label etiqueta tipo type kind attribute atributo
    propiedad property system id title titulo pregunta question slot entity param variable
    medio canal channel"""
)
_VALUE_KEYS = vocabulary(
    """valor valores value values val dato contenido content respuesta answer text texto numero
    number"""
)
_PAIR_KEYS = (
    _NAME_KEYS | _VALUE_KEYS | w.WRAPPERS | vocabulary("de documento document doc custom display")
)
_HEADERS = vocabulary("columns columnas cols headers header encabezados fields campos")
_PERSON_ROLES = (Role.RUT, Role.ID, Role.PASSPORT, Role.BIRTH, Role.NAME, Role.EMAIL)
_UNAMBIGUOUS_ROLES = (Role.RUT, Role.ID, Role.PASSPORT, Role.PHONE, Role.CARD, Role.BIRTH)
_POSSESSIVES = vocabulary("tu su your")
_LOOKS_LIKE_DATA = re.compile(r"\d{3}|@|_\d+\]")


class KeyContext(NamedTuple):
    """The `path` of keys above a value. `key` is the last of them, as written.

    A list may also have `columns`, named by a list beside it, or the contexts of its `cells` if it
    is a row.
    """

    path: Path = ()
    key: str = ""
    is_label: bool = False
    columns: tuple[str, ...] = ()
    cells: "tuple[KeyContext, ...]" = ()

    def under(self, key: str) -> "KeyContext":
        return KeyContext((*self.path, *levels_of(key))[-_LEVELS_KEPT:], key)

    @property
    def role(self) -> Role | None:
        return Role.LABEL if self.is_label else role_of(self.path)


ROOT = KeyContext()
LABEL = KeyContext(is_label=True)


def member_contexts(members: Sequence[tuple[str, Any]], context: KeyContext) -> list[KeyContext]:
    """The context of each value of a record, taking the record's other keys into account."""
    keys = [words_of(key) for key, _ in members]
    naming = _naming_member(members, keys)
    columns = _columns(members, keys)
    if any(len(key) == 1 and key[0] in w.HOUSE_NUMBERS for key in keys):
        keys = [
            ("street",) if _lacks_a_number(key, value) else key
            for key, (_, value) in zip(keys, members, strict=True)
        ]
    parents = {key: _implied_parent(key, keys, context) for key in set(keys)}
    contexts = []
    for at, (key, _) in enumerate(members):
        if at == naming:
            contexts.append(LABEL)
        elif naming is not None and _is_value_key(keys[at]):
            contexts.append(context.under(members[naming][1]))
        else:
            above = context.under(parent) if (parent := parents[keys[at]]) else context
            path = above.under("street" if keys[at] == ("street",) else key).path
            contexts.append(KeyContext(path, key, columns=columns))
    return contexts


def item_contexts(items: Sequence[Any], context: KeyContext) -> list[KeyContext]:
    """The context of each item of a list, which may be a table or one of its rows."""
    if context.cells:
        return [*context.cells, *[ROOT] * len(items)][: len(items)]
    if items and all(isinstance(item, list | tuple) for item in items):
        return [KeyContext(cells=tuple(cells)) for cells in _table_contexts(items, context)]
    if context.columns and tuple(items) == context.columns:
        return [LABEL] * len(items)
    if len(items) == len(context.columns) and not any(isinstance(item, dict) for item in items):
        return _row_contexts(context.columns, items, context)
    return [context._replace(columns=())] * len(items)


def is_header(cells: Sequence[Any]) -> bool:
    texts = [cell for cell in cells if isinstance(cell, str) and not _LOOKS_LIKE_DATA.search(cell)]
    return len(texts) == len(cells) and any(ROOT.under(text).role for text in texts)


def is_cue(cell: Any) -> bool:
    """Whether a text is only the name of a kind of personal data, such as `rut`."""
    role = ROOT.under(cell).role if isinstance(cell, str) and is_known(cell) else None
    return role is not None and role.is_personal


def _naming_member(members: Sequence[tuple[str, Any]], keys: list[Words]) -> int | None:
    """The member that names another, like `campo` in `{"campo": "rut", "valor": 1}`."""
    if not any(map(_is_value_key, keys)):
        return None
    naming = {
        at: value
        for at, (key, (_, value)) in enumerate(zip(keys, members, strict=True))
        if _NAME_KEYS.intersection(key) and _PAIR_KEYS.issuperset(key) and not _is_value_key(key)
        if isinstance(value, str) and not _LOOKS_LIKE_DATA.search(value)
    }
    if with_role := [at for at, name in naming.items() if _names_a_role(name)]:
        return min(with_role, key=lambda at: not is_known(naming[at]))
    plain = (at for at, name in naming.items() if name.replace(" ", "").isalpha())
    return next((at for at in plain if len(keys) == 2 and keys[at][0] not in w.NAMES), None)


def _is_value_key(key: Words) -> bool:
    return not _VALUE_KEYS.isdisjoint(key) and _PAIR_KEYS.issuperset(key)


def _names_a_role(name: str) -> bool:
    """Whether a name reliably says what its value is. The `valor` of `Cuenta de luz` is money."""
    role = ROOT.under(name).role
    if role is None or not (role.is_personal or role is Role.PLAIN_NUMBER):
        return False
    asks_for_it = role.is_personal and not _POSSESSIVES.isdisjoint(words_of(name))
    return is_known(name) or asks_for_it or role in _UNAMBIGUOUS_ROLES


def _columns(members: Sequence[tuple[str, Any]], keys: list[Words]) -> tuple[str, ...]:
    for key, (_, value) in zip(keys, members, strict=True):
        if isinstance(value, list) and _HEADERS.intersection(key):
            names = [_column_name(column) for column in value]
            if is_header(names):
                return tuple(names)
    return ()


def _column_name(column: Any) -> Any:
    named = getattr(column, "items", None)
    return next((name for key, name in named() if key in _NAME_KEYS), None) if named else column


def _lacks_a_number(key: Words, value: Any) -> bool:
    """Whether this is an address with no number, which beside a `numero` is the street."""
    plain = isinstance(value, str) and not re.search(r"\d", value) and not value.islower()
    return plain and role_of((key,)) is Role.ADDRESS


def _implied_parent(key: Words, keys: list[Words], context: KeyContext) -> str | None:
    """What the sibling keys say that a bare `name` or `number` belongs to.

    A `name` beside a RUT is a person's, and a `number` beside a street is a house's.
    """
    if len(key) != 1 or not (key[0] in w.NAMES or key[0] in w.HOUSE_NUMBERS):
        return None
    roles = {role for other in keys if (role := role_of((other,)))}
    if key[0] in w.HOUSE_NUMBERS:
        return "address" if Role.STREET in roles else None
    if roles.intersection(_PERSON_ROLES):
        return "person"
    if role_of((*context.path, key)):
        return None
    words = {word for other in keys for word in other}
    if words & w.PRODUCT_ATTRIBUTES and not any(role.is_personal for role in roles):
        return "product"
    return "priced" if words & w.PRICES else None


def _table_contexts(rows: Sequence[Sequence[Any]], context: KeyContext) -> list[list[KeyContext]]:
    """The context of each cell. A table's headers may be its first row or its first column."""
    plain = context._replace(columns=())
    if context.columns:
        return [_row_contexts(context.columns, row, plain) for row in rows]
    labelled = [len(row) > 1 and is_cue(row[0]) for row in rows]
    by_rows = any(labelled[1:]) or labelled == [True]
    header = rows[0] if is_header(rows[0]) and not (by_rows and labelled[0]) else ()
    firsts = [(str(row[0]), row[-1]) if row else ("", "") for row in rows] if by_rows else []
    of_rows = member_contexts(firsts, plain)
    table = []
    for at, row in enumerate(rows):
        if row is header or (header and sum(map(is_cue, row)) > 1 and is_header(row)):
            header = row
            table.append([LABEL] * len(row))
            continue
        cells = _row_contexts(header, row, plain)
        if by_rows and len(row) > 1 and isinstance(row[0], str) and is_known(row[0]):
            decided = (cell.role not in (None, Role.PERSON, Role.LABEL) for cell in cells)
            cells = [cell if own else of_rows[at] for cell, own in zip(cells, decided, strict=True)]
            cells[0] = LABEL
        table.append(cells)
    return table


def _row_contexts(
    header: Sequence[str], row: Sequence[Any], context: KeyContext
) -> list[KeyContext]:
    named = member_contexts(list(zip(header, row, strict=False)), context)
    return [*named, *[KeyContext(context.path, context.key)] * (len(row) - len(named))]
